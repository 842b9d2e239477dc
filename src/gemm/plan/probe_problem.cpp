#include "gemm/plan/probe_problem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/arithmetic.hpp"
#include "gemm/run/block_weights.hpp"
#include "types/block_element.hpp"

namespace mlgo::gemm {
namespace {

constexpr std::uint32_t kSeedOfA = 1;
constexpr std::uint32_t kSeedOfB = 77777;

int value_at(std::uint64_t index, std::uint32_t seed) {
  const std::uint64_t mixed = (index + seed) * 0x9e3779b97f4a7c15;
  return static_cast<int>(((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 40) % 3) - 1;
}

bool holds(const unsigned char* from, const types::Element& c, double sum) {
  if (c.is_integer())
    return c.read(from) == std::clamp<double>(sum + c.middle(), c.lowest, c.highest);
  return std::abs(c.read(from) - sum) <= c.relative_error * std::abs(sum);
}

Problem square_like(const Problem& like, const Types& types, std::uint32_t k, std::uint32_t side) {
  if (types.b->blocks && !types.b->blocks->pads_rows) k = round_up(k, types.b->blocks->block);
  Problem problem{side,
                  side,
                  k,
                  1,
                  types.dtype,
                  like.order,
                  {like.a.transposed},
                  {like.b.transposed},
                  {like.c.transposed}};
  problem.c_type = types.c->type;
  problem.precision = types.may_round ? Precision::Reduced : Precision::Full;
  return problem;
}

}  // namespace

ProbeProblem::ProbeProblem(Engine& engine, const Problem& like, const Types& types, std::uint32_t k,
                           std::uint32_t side)
    : types_(types),
      problem_(square_like(like, types, k, side)),
      queue_(engine.make_queue()),
      a_(upload(engine, *types.a, kSeedOfA)),
      c_(make_buffer(engine.context, std::size_t{side} * side * kSumBytes)) {
  if (!types.has_blocks()) {
    b_ = upload(engine, *types.b, kSeedOfB);
    return;
  }
  const auto& bytes =
      blocks_.emplace(*types.b, side, problem_.k, kSeedOfB, types::StoredBlocks::Values::Whole)
          .bytes();
  packed_blocks_.emplace(pack_blocks(
      engine, queue_(), types::weights_of(*types.b, side, problem_.k), bytes.data(), bytes.size()));
}

Job ProbeProblem::job() const {
  if (!packed_blocks_) return {product_of(problem_)};
  return job_of(problem_, &detail::PackedWeights::of(*packed_blocks_).layout);
}

cl::Buffer ProbeProblem::upload(const Engine& engine, const types::Element& element,
                                std::uint32_t seed) const {
  const std::size_t count = problem_.m * problem_.k;
  const std::size_t size = element.bytes;
  std::vector<unsigned char> bytes(count * size);
  for (std::size_t i = 0; i < count; ++i)
    element.write(value_at(i, seed) + element.middle(), &bytes[i * size]);
  cl::Buffer buffer = make_buffer(engine.context, bytes.size());
  opencl::check(queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data()),
                "clEnqueueWriteBuffer");
  return buffer;
}

void ProbeProblem::perform(detail::Executor& executor, const PackedRhs* weights) const {
  Operands operands{a_(), b_(), c_()};
  operands.packed_b = packed_blocks_ ? &*packed_blocks_ : weights;
  operands.quantization = {types_.a->middle(), types_.b->middle(), types_.c->middle()};
  executor.run(queue_(), operands, {});
  opencl::check(queue_.finish(), "clFinish");
}

bool ProbeProblem::has_right_result() const {
  // As if B were constant, so that nothing is swapped.
  const Product product = product_of(problem_, types_.b);
  const std::size_t side = problem_.m;
  std::vector<unsigned char> c(side * side * product.c.element_bytes);
  opencl::check(queue_.enqueueReadBuffer(c_, CL_TRUE, 0, c.size(), c.data()),
                "clEnqueueReadBuffer");
  const auto place = [](const Matrix& matrix, std::size_t x, std::size_t k) {
    return x * matrix.x_stride() + k * matrix.k_stride();
  };
  const auto line = [&](const Matrix& matrix, std::size_t x, std::uint32_t seed) {
    std::vector<double> values(problem_.k);
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = value_at(place(matrix, x, k), seed);
    return values;
  };
  std::vector<std::vector<double>> rows;
  for (std::size_t row = 0; row < side; ++row) rows.push_back(line(product.a, row, kSeedOfA));
  // A few rows of each column. They move on from one column to the next, and so meet every row.
  constexpr std::size_t kRowsApart = 27;
  for (std::size_t column = 0; column < side; ++column) {
    const std::vector<double> weights =
        blocks_ ? blocks_->weights(column) : line(product.b, column, kSeedOfB);
    for (std::size_t row = column % kRowsApart; row < side; row += kRowsApart) {
      const double sum = std::inner_product(weights.begin(), weights.end(), rows[row].begin(), 0.0);
      if (!holds(&c[place(product.c, row, column) * product.c.element_bytes], *types_.c, sum))
        return false;
    }
  }
  return true;
}

Choice always_splitting(Choice choice) {
  if (choice.launch.balance) choice.launch.split_k = 2;
  choice.launch.balance = false;
  return choice;
}

std::uint32_t probe_depth(const Choice& choice, const Target& target) {
  return 2 * kernels::tiling_of(choice, target).depth + 16;
}

}  // namespace mlgo::gemm
