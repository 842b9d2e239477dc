#include "tuning/measure/workload.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/arithmetic.hpp"
#include "mlgo/error.hpp"
#include "shapes/shape.hpp"
#include "types/block_element.hpp"
#include "types/types.hpp"

namespace mlgo::tuning {
namespace {

constexpr double kMebibyte = 1 << 20;

std::size_t rotation_bytes(const Device& device) {
  // Drivers are not taken at their word: NVIDIA's reports a few megabytes for a cache of 50 or
  // more, and a CPU's reports a last level that other programs share.
  const std::uint64_t wanted =
      std::max<std::uint64_t>(128 << 20, device.is_gpu ? 2 * device.cache_bytes : 0);
  return std::min({wanted, device.max_buffer_bytes / 2, device.global_memory_bytes / 16});
}

}  // namespace

Problem Workload::problem() const {
  Problem problem{shape.m, shape.n, shape.k, shape.b, dtype};
  problem.a.transposed = transpose_a;
  problem.b.transposed = transpose_b;
  return problem;
}

std::size_t Workload::elements(Operand operand) const {
  const std::size_t rows = operand == Operand::B ? shape.k : shape.m;
  const std::size_t columns = operand == Operand::A ? shape.k : shape.n;
  return times(times(rows, columns), shape.b);
}

std::size_t Workload::rhs_offset(std::size_t copy) const {
  constexpr std::size_t kAlignment = 1024;  // As a buffer of its own would have.
  return copy * round_up(elements(Operand::B), kAlignment);
}

std::size_t Workload::bytes(Operand operand) const {
  if (operand == Operand::B && has_blocks()) {
    return times(
        stored_bytes(types::weights_of(element_of(dtype, operand), shape.n, shape.k, shape.b)),
        rhs_copies);
  }
  const std::size_t before_last = operand == Operand::B ? rhs_offset(rhs_copies - 1) : 0;
  return times(before_last + elements(operand), element_bytes(dtype, operand));
}

Workload with_rotation(Workload workload, const Device& device, RhsUse rhs) {
  // Each packed copy is an allocation of its own.
  const std::size_t max_copies = rhs == RhsUse::Constant && !workload.has_blocks() ? 64 : 4096;
  workload.rhs_copies = 1;
  const std::size_t one_copy = workload.bytes(Operand::B);
  if (!(shapes::is_decode(workload.shape) || workload.has_blocks()) || one_copy == 0)
    return workload;
  const std::size_t needed = rotation_bytes(device) / one_copy + 1;
  if (needed / 2 <= max_copies) workload.rhs_copies = std::min(needed, max_copies);
  return workload;
}

Shape with_whole_blocks(Shape shape, DataType dtype) {
  const auto& blocks = element_of(dtype, Operand::B).blocks;
  if (blocks && !blocks->pads_rows) shape.k = round_up(shape.k, blocks->block);
  return shape;
}

std::optional<std::string> too_large_for(const Device& device, const Workload& workload) {
  const types::Types all = types::types_of(workload.dtype);
  try {
    if (all.has_blocks()) types::require_whole_blocks(*all.b, workload.shape.k);
  } catch (const Error& error) {
    return "in " + shapes::name_of(workload.shape) + ", " + error.what();
  }
  const std::uint32_t longest_k =
      all.is_integer() ? types::longest_exact_k(all, all.a->middle(), all.b->middle()) : UINT32_MAX;
  if (workload.shape.k > longest_k) {
    return fmt::format("{} could overflow int32, as its K is above {}",
                       shapes::name_of(workload.shape), longest_k);
  }
  const auto refusal = [&](const char* what, double needed, std::uint64_t limit) {
    return fmt::format("{} needs {:.0f} MiB {}, and the device's limit is {:.0f} MiB",
                       shapes::name_of(workload.shape), needed / kMebibyte, what,
                       static_cast<double>(limit) / kMebibyte);
  };
  double total = 0;
  for (const Operand operand : {Operand::A, Operand::B, Operand::C}) {
    const auto bytes = static_cast<double>(workload.bytes(operand));
    if (workload.bytes(operand) > device.max_buffer_bytes) {
      return refusal("in one buffer", bytes, device.max_buffer_bytes);
    }
    total += bytes;
  }
  if (total <= static_cast<double>(device.global_memory_bytes)) return std::nullopt;
  return refusal("in all", total, device.global_memory_bytes);
}

}  // namespace mlgo::tuning
