#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "mlgo/query.hpp"

// Elements on the host, for making operands and checking results.
namespace mlgo::gemm {

/// `value` must be NaN, 0, or a normal half.
inline std::uint16_t exact_half(float value) {
  if (std::isnan(value)) return 0x7E00;
  if (value == 0) return 0;
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return (bits >> 16 & 0x8000) | (((bits & 0x7FFFFFFF) >> 13) - ((127 - 15) << 10));
}

inline double value_of_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(1024 + fraction, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

/// The zero point of the operands that we make ourselves.
inline constexpr std::int32_t kMiddleByte = 128;

/// An element of A or B. The type must hold `value` exactly.
inline void write_element(DataType dtype, float value, unsigned char* to) {
  const std::uint16_t half = dtype == DataType::F16 ? exact_half(value) : 0;
  if (dtype == DataType::F32) std::memcpy(to, &value, sizeof value);
  if (dtype == DataType::F16) std::memcpy(to, &half, sizeof half);
  if (dtype == DataType::QASYMM8) *to = static_cast<unsigned char>(value + kMiddleByte);
}

/// An element of a C that is not requantised.
inline double read_sum(DataType dtype, const unsigned char* from) {
  const auto load = [from](auto value) {
    std::memcpy(&value, from, sizeof value);
    return value;
  };
  if (dtype == DataType::F16) return value_of_half(load(std::uint16_t{}));
  if (dtype == DataType::F32) return load(float{});
  return load(std::int32_t{});
}

}  // namespace mlgo::gemm
