#include "tuning/measure/block_operand.hpp"

#include <algorithm>

#include "gemm/run/scratch.hpp"
#include "opencl/status.hpp"
#include "types/block_element.hpp"

namespace mlgo::tuning {
namespace {

// An odd count of panels, so that no tile's width is a multiple of it.
constexpr std::size_t kRandomColumns = 3 * kPackedRows;

/// Fills the first `size` bytes with copies of the first `period`.
void repeat(cl_command_queue queue, cl_mem memory, std::size_t period, std::size_t size) {
  for (std::size_t filled = period; filled < size; filled *= 2) {
    opencl::check(clEnqueueCopyBuffer(queue, memory, memory, 0, filled,
                                      std::min(filled, size - filled), 0, nullptr, nullptr),
                  "clEnqueueCopyBuffer");
  }
}

}  // namespace

BlockOperand::BlockOperand(const Workload& workload)
    : workload_(workload),
      element_(element_of(workload.dtype, Operand::B)),
      in_whole_panels_(workload.shape.n / kPackedRows * kPackedRows),
      period_(first_rows(std::min<std::size_t>(workload.shape.n, kRandomColumns))) {}

types::StoredBlocks BlockOperand::first_rows(std::size_t count) const {
  return {element_, count, workload_.shape.k, 2, types::StoredBlocks::Values::Any};
}

const std::vector<float>& BlockOperand::column(std::size_t index) {
  const std::size_t row =
      index < in_whole_panels_ ? index % kRandomColumns : index - in_whole_panels_;
  std::vector<float>& weights = decoded_[row];
  if (weights.empty()) {
    const std::vector<double> exact = period_.weights(row);
    weights.assign(exact.begin(), exact.end());
  }
  return weights;
}

std::vector<PackedRhs> BlockOperand::pack(const Runtime& runtime, cl::Buffer& memory) const {
  const Shape& shape = workload_.shape;
  const auto weights = [&](std::size_t n, std::size_t batch = 1) {
    return types::weights_of(element_, n, shape.k, batch);
  };
  const std::size_t copy_bytes = packed_bytes(weights(shape.n, shape.b));
  const std::size_t size = copy_bytes * workload_.rhs_copies;
  if (memory() == nullptr || memory.getInfo<CL_MEM_SIZE>() < size) {
    memory = cl::Buffer();  // First, since both may not fit.
    memory = gemm::make_buffer(cl::Context(runtime.context(), true), size);
  }
  const auto pack_rows = [&](std::size_t count, std::size_t offset) {
    const bool is_period = count == std::min<std::size_t>(shape.n, kRandomColumns);
    const types::StoredBlocks rows = is_period ? period_ : first_rows(count);
    runtime.pack_blocks(runtime.queue(), weights(count), rows.bytes().data(), rows.bytes().size(),
                        {memory(), offset});
  };
  const std::size_t whole_bytes = packed_bytes(weights(in_whole_panels_));
  pack_rows(std::min(in_whole_panels_, kRandomColumns), 0);
  repeat(runtime.queue(), memory(), packed_bytes(weights(kRandomColumns)), whole_bytes);
  pack_rows(shape.n - in_whole_panels_, whole_bytes);
  repeat(runtime.queue(), memory(), packed_bytes(weights(shape.n)), size);

  std::vector<PackedRhs> copies;
  copies.reserve(workload_.rhs_copies);
  for (std::size_t i = 0; i < workload_.rhs_copies; ++i) {
    copies.push_back(
        runtime.packed_blocks_at(weights(shape.n, shape.b), {memory(), i * copy_bytes}));
  }
  return copies;
}

}  // namespace mlgo::tuning
