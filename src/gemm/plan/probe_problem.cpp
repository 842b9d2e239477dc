#include "gemm/plan/probe_problem.hpp"

#include <algorithm>
#include <cmath>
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

std::size_t place_in(const Matrix& matrix, std::size_t x, std::size_t k) {
  return x * matrix.x_stride() + k * matrix.k_stride();
}

bool holds(const unsigned char* from, const types::Element& c, double sum) {
  if (c.is_integer())
    return c.read(from) == std::clamp<double>(sum + c.middle(), c.lowest, c.highest);
  // A kernel that scales its operands to bytes is not quite exact. A fault is off by 1 or more.
  return std::abs(c.read(from) - sum) <= 0.25 + std::max(c.relative_error, 1e-5) * std::abs(sum);
}

Problem sized_like(const Problem& like, const Types& types, std::uint32_t k,
                   kernels::TileSize size) {
  if (types.b->blocks && !types.b->blocks->pads_rows) k = round_up(k, types.b->blocks->block);
  Problem problem{
      size.rows,           size.columns,       k, 1, types.dtype, like.order, {like.a.transposed},
      {like.b.transposed}, {like.c.transposed}};
  problem.c_type = types.c->type;
  problem.precision = types.may_round ? Precision::Reduced : Precision::Full;
  if (types.may_sum_in_half) problem.precision = Precision::Half;
  if (types.may_emulate) problem.precision = Precision::Emulated;
  return problem;
}

}  // namespace

ProbeProblem::ProbeProblem(Engine& engine, const Problem& like, const Types& types, std::uint32_t k,
                           kernels::TileSize size)
    : types_(types),
      problem_(sized_like(like, types, k, size)),
      queue_(engine.make_queue()),
      a_(upload(engine, *types.a, size.rows, kSeedOfA)),
      c_(make_buffer(engine.context, std::size_t{size.rows} * size.columns * kSumBytes)) {
  if (!types.has_blocks()) {
    b_ = upload(engine, *types.b, size.columns, kSeedOfB);
    return;
  }
  const auto& bytes =
      blocks_
          .emplace(*types.b, size.columns, problem_.k, kSeedOfB, types::StoredBlocks::Values::Whole)
          .bytes();
  packed_blocks_.emplace(pack_blocks(engine, queue_(),
                                     types::weights_of(*types.b, size.columns, problem_.k),
                                     bytes.data(), bytes.size()));
}

Job ProbeProblem::job() const {
  if (!packed_blocks_) return {product_of(problem_)};
  return job_of(problem_, &detail::PackedWeights::of(*packed_blocks_).layout);
}

cl::Buffer ProbeProblem::upload(const Engine& engine, const types::Element& element,
                                std::size_t lines, std::uint32_t seed) const {
  const std::size_t count = lines * problem_.k;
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

std::vector<float> ProbeProblem::exact_sums() const {
  // As if B were constant, so that nothing is swapped.
  const Product product = product_of(problem_, types_.b);
  const std::size_t n = problem_.n;
  const std::size_t depth = problem_.k;
  std::vector<float> b(depth * n);
  for (std::size_t column = 0; column < n; ++column) {
    const std::vector<double> weights = blocks_ ? blocks_->weights(column) : std::vector<double>();
    for (std::size_t k = 0; k < depth; ++k) {
      b[k * n + column] = static_cast<float>(
          blocks_ ? weights[k] : value_at(place_in(product.b, column, k), kSeedOfB));
    }
  }
  std::vector<float> sums(problem_.m * n);
  for (std::size_t row = 0; row < problem_.m; ++row) {
    float* const to = &sums[row * n];
    for (std::size_t k = 0; k < depth; ++k) {
      const auto a = static_cast<float>(value_at(place_in(product.a, row, k), kSeedOfA));
      if (a == 0) continue;
      const float* const from = &b[k * n];
      for (std::size_t column = 0; column < n; ++column) to[column] += a * from[column];
    }
  }
  return sums;
}

std::optional<std::string> ProbeProblem::mismatch(detail::Executor& executor,
                                                  const PackedRhs* weights) const {
  const Matrix matrix = product_of(problem_, types_.b).c;
  // In any type, this is far from the sums. An element that is never written keeps it.
  constexpr unsigned char kUnwritten = 0x5b;
  std::vector<unsigned char> c(problem_.m * problem_.n * matrix.element_bytes, kUnwritten);
  opencl::check(queue_.enqueueWriteBuffer(c_, CL_TRUE, 0, c.size(), c.data()),
                "clEnqueueWriteBuffer");
  perform(executor, weights);
  opencl::check(queue_.enqueueReadBuffer(c_, CL_TRUE, 0, c.size(), c.data()),
                "clEnqueueReadBuffer");
  if (sums_.empty()) sums_ = exact_sums();
  for (std::size_t row = 0; row < problem_.m; ++row) {
    for (std::size_t column = 0; column < problem_.n; ++column) {
      const float sum = sums_[row * problem_.n + column];
      if (holds(&c[place_in(matrix, row, column) * matrix.element_bytes], *types_.c, sum)) continue;
      return "at row " + std::to_string(row) + " and column " + std::to_string(column) + " of " +
             std::to_string(problem_.m) + "x" + std::to_string(problem_.n) + "x" +
             std::to_string(problem_.k);
    }
  }
  return std::nullopt;
}

Choice always_splitting(Choice choice) {
  if (choice.launch.balance) choice.launch.split_k = 2;
  choice.launch.balance = false;
  return choice;
}

std::uint32_t probe_depth(const Choice& choice, const Target& target) {
  // The host's sums take time too, so a long step is taken only once.
  const std::uint32_t depth = kernels::tiling_of(choice, target).depth;
  return (depth <= 256 ? 2 : 1) * depth + 16;
}

}  // namespace mlgo::gemm
