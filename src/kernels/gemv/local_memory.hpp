#pragma once

#include <algorithm>
#include <cstddef>

#include "kernels/description.hpp"

namespace mlgo::kernels {

/// The local memory in which the slices' sums are added: 16 KB, or all of a smaller one.
inline std::size_t floats_for_slices(const Device& device) {
  return std::min<std::size_t>(device.local_memory_bytes, 16 << 10) / types::kSumBytes;
}

}  // namespace mlgo::kernels
