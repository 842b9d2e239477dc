#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "gemm/view.hpp"

// A persistent kernel is launched with a work-group for each compute unit, each with one more warp
// group, and they share out the schedule. One that copies through tensor maps takes the calls
// below, and has a plain form for the rest.
namespace mlgo::gemm {

inline constexpr std::uint32_t kTensorMapAlignment = 16;

/// The groups that are to share a compute unit join into one, with a warp group that copies.
inline std::size_t persistent_work_items(const Launch& launch, const Tiling& tiling) {
  return std::size_t{std::max(launch.resident, 1U)} * tiling.work_items() + 128;
}

/// Each warp of a split tile needs a counter.
inline bool has_counters_for(std::uint64_t split_tiles, const Tiling& tiling) {
  return split_tiles * (tiling.work_items() / 32) <= abi::MOST_REDUCED_TILES;
}

/// Whether a tensor map can describe the view with `operand`'s strides, if its start is aligned.
inline bool has_tensor_map(const View& view, const abi::Operand& operand,
                           std::uint32_t element_bytes) {
  const bool along_k = view.layout == View::Layout::AlongK;
  const std::uint64_t lines = along_k ? operand.stride : operand.k_stride;
  const std::uint64_t strides = lines | (view.matrices.inner > 1 ? operand.batch_stride : 0) |
                                (view.matrices.outer > 1 ? operand.outer_stride : 0);
  // Tensor cores read bytes only along K.
  return (along_k || element_bytes == 2) && strides * element_bytes % kTensorMapAlignment == 0;
}

/// It never adds up B's columns, which A's zero point needs.
inline bool has_sums_for_zero_points(const abi::Arguments& arguments) {
  return arguments.a.has_zeros == 0 && (arguments.a.zero == 0 || arguments.c.has_column_sums != 0);
}

/// The 32-bit words of `arrivals` (see common/arguments.cl).
inline std::size_t arrival_words(std::size_t persistent_groups) {
  return abi::MOST_REDUCED_TILES + persistent_groups * abi::TENSOR_MAPS * abi::TENSOR_MAP_BYTES / 4;
}

}  // namespace mlgo::gemm
