#include "gemm/plan/replay.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

#include "base/arithmetic.hpp"
#include "gemm/run/executor.hpp"
#include "types/block_element.hpp"
#include "types/stored_blocks.hpp"

namespace mlgo::gemm {
namespace {

// Operands repeat after so many elements, and blocks after so many rows. Both are prime, so that no
// tile is a multiple of them.
constexpr std::size_t kRepeatedElements = 4099;
constexpr std::size_t kRepeatedRows = 17;
constexpr std::size_t kCopyAlignment = 1024;  // As a buffer of its own would have.
constexpr std::uint64_t kMostResults = 1'000'000;

cl::Buffer checked_buffer(const Runtime& runtime, const char* name, std::uint64_t bytes) {
  require_room_for(name, bytes, runtime.device());
  return make_buffer(cl::Context(runtime.context(), true), bytes);
}

/// Fills the first `size` bytes with copies of the first `period`.
void repeat_start(cl_command_queue queue, cl_mem memory, std::size_t period, std::size_t size) {
  for (std::size_t filled = period; filled < size; filled *= 2) {
    opencl::check(clEnqueueCopyBuffer(queue, memory, memory, 0, filled,
                                      std::min(filled, size - filled), 0, nullptr, nullptr),
                  "clEnqueueCopyBuffer");
  }
}

template <typename Value>
cl::Buffer repeated(const Runtime& runtime, cl_command_queue queue, const char* name,
                    const std::vector<Value>& start, std::uint64_t bytes) {
  cl::Buffer buffer = checked_buffer(runtime, name, bytes);
  const std::size_t period = std::min<std::uint64_t>(start.size() * sizeof(Value), bytes);
  opencl::check(
      clEnqueueWriteBuffer(queue, buffer(), CL_TRUE, 0, period, start.data(), 0, nullptr, nullptr),
      "clEnqueueWriteBuffer");
  repeat_start(queue, buffer(), period, bytes);
  return buffer;
}

/// Of −1, 0 and 1, around the zero point.
cl::Buffer small_numbers(const Runtime& runtime, cl_command_queue queue, const char* name,
                         const types::Element& element, std::uint64_t count) {
  std::minstd_rand random(static_cast<unsigned char>(name[0]));
  std::vector<unsigned char> start(kRepeatedElements * element.bytes);
  for (std::size_t i = 0; i < start.size(); i += element.bytes) {
    element.write(static_cast<int>(random() % 3) - 1 + element.middle(), &start[i]);
  }
  return repeated(runtime, queue, name, start, times(count, element.bytes));
}

std::vector<unsigned char> stored_rows(const BlockWeights& weights) {
  const types::Element& element = types::element_of(weights);
  const types::BlockFormat& format = element.blocks.value();
  const types::StoredBlocks few(element, kRepeatedRows, weights.k, 1,
                                types::StoredBlocks::Values::Whole);
  std::vector<unsigned char> bytes;
  bytes.reserve(stored_bytes(weights));
  const unsigned char* first = few.bytes().data();
  for (std::size_t array = 0; array < format.arrays.size(); ++array) {
    const std::size_t row_bytes = format.row_bytes(array, weights.k);
    for (std::size_t row = 0; row < weights.n * weights.batch; ++row) {
      const unsigned char* from = first + row % kRepeatedRows * row_bytes;
      bytes.insert(bytes.end(), from, from + row_bytes);
    }
    first += kRepeatedRows * row_bytes;
  }
  return bytes;
}

std::vector<PackedRhs> replay_blocks(const Runtime& runtime, cl_command_queue queue,
                                     const BlockWeights& blocks, std::size_t copies) {
  const std::size_t pitch = packed_bytes(blocks);
  const cl::Buffer memory = checked_buffer(runtime, "B", times(pitch, copies));
  const std::vector<unsigned char> stored = stored_rows(blocks);
  runtime.pack_blocks(queue, blocks, stored.data(), stored.size(), memory());
  repeat_start(queue, memory(), pitch, pitch * copies);
  std::vector<PackedRhs> weights;
  for (std::size_t i = 0; i < copies; ++i) {
    weights.push_back(runtime.packed_blocks_at(blocks, {memory(), i * pitch}));
  }
  return weights;
}

const WeightsLayout* first_layout(const std::vector<PackedRhs>& weights) {
  return weights.empty() ? nullptr : &detail::PackedWeights::of(weights.front()).layout;
}

}  // namespace

std::vector<PackedRhs> replay_weights(const Runtime& runtime, cl_command_queue queue,
                                      const shapes::Counted& entry, std::size_t copies) {
  const shapes::Traits& traits = entry.traits;
  if (traits.rhs != RhsUse::Constant) return {};
  const DataType dtype = traits.dtype.value();
  if (types::types_of(dtype).has_blocks()) {
    return replay_blocks(runtime, queue, recorded_blocks(entry), copies);
  }
  Problem problem{1, entry.shape.n, entry.shape.k, recorded_matrices(entry),
                  traits.packed_for.value_or(dtype)};
  problem.stack = traits.stack;
  problem.b.transposed = traits.b_transposed;
  const cl::Buffer b =
      small_numbers(runtime, queue, "B", *types_of(problem).b, rhs_of(problem).elements);
  std::vector<PackedRhs> weights;
  for (std::size_t i = 0; i < copies; ++i) weights.push_back(runtime.pack(queue, problem, b()));
  return weights;
}

Plan replay_plan(const Runtime& runtime, const shapes::Counted& entry,
                 const std::vector<PackedRhs>& weights, const std::optional<Choice>& forced) {
  const Problem problem = recorded_problem(entry);
  const Plan plan = weights.empty() ? runtime.plan(problem, forced)
                                    : runtime.plan(problem, weights.front(), forced);
  detail::Executor::of(plan).count_run = nullptr;
  return plan;
}

Replay::Replay(const Runtime& runtime, cl_command_queue queue, const shapes::Counted& entry,
               std::vector<PackedRhs> weights, std::size_t copies)
    : queue_(queue, true),
      weights_(std::move(weights)),
      copies_(weights_.empty() ? copies : weights_.size()),
      product_(job_of(recorded_problem(entry), first_layout(weights_)).product),
      types_(types_of(recorded_problem(entry))) {
  const Matrix& a = product_.swapped ? product_.b : product_.a;
  const Matrix& b = product_.swapped ? product_.a : product_.b;
  a_ = small_numbers(runtime, queue, "A", *types_.a, a.elements);
  if (weights_.empty()) {
    b_pitch_ = round_up(b.elements, kCopyAlignment);
    b_ = small_numbers(runtime, queue, "B", *types_.b,
                       plus(times(b_pitch_, copies_ - 1), b.elements));
  }
  c_ = small_numbers(runtime, queue, "C", *types_.c, product_.c.elements);
  if (product_.stack == 0) return;
  // Long enough for each run to start at any matrix.
  std::vector<cl_int> every_matrix(product_.stack);
  std::iota(every_matrix.begin(), every_matrix.end(), 0);
  indices_ = repeated(runtime, queue, "the indices", every_matrix,
                      (std::uint64_t{product_.stack} + product_.shape.b) * sizeof(cl_int));
}

void Replay::run(const Plan& plan, std::size_t turn) const {
  Operands operands{a_(), {b_(), turn % copies_ * b_pitch_}, c_()};
  if (!weights_.empty()) operands.packed_b = &weights_[turn % copies_];
  if (product_.stack != 0) {
    operands.indices = {indices_(), turn / copies_ * product_.shape.b % product_.stack};
  }
  operands.quantization = {types_.a->middle(), types_.b->middle(), types_.c->middle()};
  plan.run(queue_(), operands);
}

std::vector<double> Replay::result(const Plan& plan) const {
  const types::Element& c = *types_.c;
  std::vector<double> values(std::min(product_.c.elements, kMostResults));
  // Filled first, so that what an earlier plan wrote cannot pass for this one's result.
  std::vector<unsigned char> bytes(values.size() * c.bytes, 0x55);
  opencl::check(queue_.enqueueWriteBuffer(c_, CL_TRUE, 0, bytes.size(), bytes.data()),
                "clEnqueueWriteBuffer");
  run(plan, 0);
  opencl::check(queue_.enqueueReadBuffer(c_, CL_TRUE, 0, bytes.size(), bytes.data()),
                "clEnqueueReadBuffer");
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = c.read(&bytes[i * c.bytes]);
  return values;
}

}  // namespace mlgo::gemm
