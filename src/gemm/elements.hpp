#pragma once

#include <algorithm>
#include <cstdint>

#include "mlgo/query.hpp"

namespace mlgo::gemm {

/// Of A and B.
constexpr std::uint32_t element_bytes(DataType dtype) {
  return dtype == DataType::F32 ? 4 : dtype == DataType::F16 ? 2 : 1;
}

/// Of a partial sum, and of QASYMM8's int32 vectors.
inline constexpr std::uint32_t kSumBytes = 4;

/// Beyond this K, a QASYMM8 sum could overflow int32.
constexpr std::uint32_t longest_exact_k(std::int32_t a_zero, std::int32_t b_zero) {
  return INT32_MAX / (std::max(a_zero, 255 - a_zero) * std::max(b_zero, 255 - b_zero));
}

/// The largest power of two, up to 16, that divides `bytes`.
constexpr std::uint32_t alignment_of(std::uint64_t bytes) {
  return static_cast<std::uint32_t>((bytes | 16) & (~(bytes | 16) + 1));
}

}  // namespace mlgo::gemm
