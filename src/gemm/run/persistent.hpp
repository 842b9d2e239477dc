#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "gemm/run/step.hpp"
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

inline std::uint32_t persistent_groups(const abi::Schedule& schedule, const Device& device) {
  return std::min(schedule.groups, device.compute_units);
}

/// A line along N holds 64 columns. One that started elsewhere would cross two lines of the cache.
inline std::uint32_t column_step_for(const View& b) {
  return b.layout == View::Layout::AlongK ? 16 : 64;
}

/// Each warp of a split tile needs a counter.
inline bool has_counters_for(std::uint64_t split_tiles, const Tiling& tiling) {
  return split_tiles * (tiling.work_items() / 32) <= abi::MOST_REDUCED_TILES;
}

/// Tensor cores read bytes only along K, and the copy engine does not transpose.
inline bool suits_tensor_maps(const View& view, const Types& types) {
  return view.layout == View::Layout::AlongK || !types.is_integer();
}

/// Whether a tensor map can describe the view with `operand`'s strides, if its start is aligned.
inline bool has_mappable_strides(const View& view, const abi::Operand& operand,
                                 std::uint32_t element_bytes) {
  const bool along_k = view.layout == View::Layout::AlongK;
  const std::uint64_t lines = along_k ? operand.stride : operand.k_stride;
  const std::uint64_t strides = lines | (view.matrices.inner > 1 ? operand.batch_stride : 0) |
                                (view.matrices.outer > 1 ? operand.outer_stride : 0);
  return lines != 0 && strides * element_bytes % kTensorMapAlignment == 0;
}

/// It never adds up B's columns, which A's zero point needs.
inline bool has_sums_for_zero_points(const abi::Arguments& arguments) {
  return arguments.a.has_zeros == 0 && (arguments.a.zero == 0 || arguments.c.has_column_sums != 0);
}

/// The launches of the form that copies through tensor maps.
class MappedForm {
 public:
  /// `program` holds the kernel `entry_point`, which takes `schedule`.
  MappedForm(Engine& engine, const opencl::ProgramSource& program, const std::string& entry_point,
             std::size_t work_items, const abi::Schedule& its_schedule, opencl::Wait wait);

  /// Tells `arguments` where the maps are. Unless `scratch` still has them from an earlier run,
  /// this begins the chain with a launch that writes them over the oldest.
  void provide_maps(Chain& chain, Scratch& scratch, abi::Arguments& arguments);

  Step describe;
  Step multiply;
  abi::Schedule schedule;

 private:
  std::uint64_t number_;  ///< No other has had it.
};

}  // namespace mlgo::gemm
