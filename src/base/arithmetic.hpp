#pragma once

#include <cstdint>
#include <limits>

namespace mlgo {

constexpr std::uint64_t ceil_div(std::uint64_t value, std::uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// The largest power of two, up to 16, that divides `bytes`.
constexpr std::uint32_t alignment_of(std::uint64_t bytes) {
  return static_cast<std::uint32_t>((bytes | 16) & (~(bytes | 16) + 1));
}

// Sizes saturate rather than wrap, so that one comparison with a limit catches an overflow too.

inline std::uint64_t times(std::uint64_t left, std::uint64_t right) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(left, right, &product) ? std::numeric_limits<std::uint64_t>::max()
                                                       : product;
}

inline std::uint64_t plus(std::uint64_t left, std::uint64_t right) {
  return left + right < left ? std::numeric_limits<std::uint64_t>::max() : left + right;
}

}  // namespace mlgo
