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
    case Activation::GeluTanh:
      return 0.5 * x * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
    case Activation::None:
      break;
  }
  return x;
}

/// The scaled sum, before the output's zero point is added.
inline double rescale(std::int64_t sum, std::int32_t multiplier, std::int32_t shift,
                      Rounding rounding = Rounding::Gemmlowp) {
  __extension__ using Wide = __int128;
  const Wide one = 1;
  // Both factors have 32 bits or so, and the long double of our test machines 64 or more.
  if (rounding == Rounding::Onnx) {
    return static_cast<double>(
        std::nearbyint(std::ldexp(static_cast<long double>(sum) * multiplier, -31 - shift)));
  }
  const Wide numerator = sum * (one << std::max(-shift, 0)) * multiplier + (one << 30);
  Wide high = numerator / (one << 31) - (numerator % (one << 31) < 0 ? 1 : 0);
  // Dividing by a power of two is exact, and std::round sends ties away from zero.
  return std::round(std::ldexp(static_cast<double>(high), -std::max(shift, 0)));
}

}  // namespace mlgo::testing
