#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "mlgo/problem.hpp"

// The epilogues, written from their definitions rather than from the kernels.
namespace mlgo::testing {

inline double activate(double x, Activation activation, double low, double high) {
  switch (activation) {
    case Activation::Relu:
      return std::max(x, 0.0);
    case Activation::Clamp:
      return std::clamp(x, low, high);
    case Activation::Gelu:
      return 0.5 * x * std::erfc(-x / std::sqrt(2.0));
    case Activation::Silu:
      return x / (1 + std::exp(-x));
    case Activation::None:
      break;
  }
  return x;
}

/// The scaled sum, before the output's zero point is added.
inline double rescale(std::int64_t sum, std::int32_t multiplier, std::int32_t shift) {
  __extension__ using Wide = __int128;
  const Wide one = 1;
  const Wide numerator = sum * (one << std::max(-shift, 0)) * multiplier + (one << 30);
  Wide high = numerator / (one << 31) - (numerator % (one << 31) < 0 ? 1 : 0);
  if (sum == INT32_MIN && multiplier == INT32_MIN && shift >= 0) high = INT32_MAX;
  // Dividing by a power of two is exact, and std::round sends ties away from zero.
  return std::round(std::ldexp(static_cast<double>(high), -std::max(shift, 0)));
}

}  // namespace mlgo::testing
