#pragma once

#include <cstdint>

// The candidates that trees for unknown devices may name. The tuner and the trainer both ask here.
namespace mlgo::measurements {

/// What the smallest devices that we expect to meet offer.
inline constexpr std::uint64_t kBaselineLocalBytes = std::uint64_t{16} << 10;
inline constexpr std::uint64_t kBaselineWorkGroup = 64;

inline bool fits_baseline_device(bool portable, std::uint64_t local_bytes,
                                 std::uint64_t work_group) {
  return portable && local_bytes <= kBaselineLocalBytes && work_group <= kBaselineWorkGroup;
}

}  // namespace mlgo::measurements
