#pragma once

#include <cstdint>

#include "mlgo/query.hpp"

namespace mlgo::gemm {

/// Of A and B.
constexpr std::uint32_t element_bytes(DataType dtype) {
  return dtype == DataType::F32 ? 4 : dtype == DataType::F16 ? 2 : 1;
}

/// Of a partial sum, and of QASYMM8's int32 vectors.
inline constexpr std::uint32_t kSumBytes = 4;

/// The largest power of two, up to 16, that divides `bytes`.
constexpr std::uint32_t alignment_of(std::uint64_t bytes) {
  return static_cast<std::uint32_t>((bytes | 16) & (~(bytes | 16) + 1));
}

}  // namespace mlgo::gemm
