#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

// Elements as the host reads and writes them, at any alignment.
namespace mlgo::types {

template <typename Stored>
double read_as(const unsigned char* from) {
  Stored value{};
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename Stored>
void write_as(double value, unsigned char* to) {
  const auto stored = static_cast<Stored>(value);
  std::memcpy(to, &stored, sizeof stored);
}

/// A 16-bit float with a sign, an exponent and this many bits of fraction.
template <int FractionBits>
struct Float16 {
  static constexpr int kOne = 1 << FractionBits;
  static constexpr int kTopExponent = (1 << (15 - FractionBits)) - 1;
  static constexpr int kBias = kTopExponent / 2;

  static double read(const unsigned char* from) {
    const auto bits = static_cast<int>(read_as<std::uint16_t>(from));
    const int exponent = bits >> FractionBits & kTopExponent;
    const int fraction = bits % kOne;
    const double size = exponent == kTopExponent ? (fraction == 0 ? INFINITY : NAN)
                        : exponent == 0
                            ? std::ldexp(fraction, 1 - kBias - FractionBits)
                            : std::ldexp(kOne + fraction, exponent - kBias - FractionBits);
    return bits >> 15 != 0 ? -size : size;
  }

  static void write(double value, unsigned char* to) {
    double bits = kTopExponent * kOne + (std::isnan(value) ? kOne / 2 : 0);
    if (std::isfinite(value)) {
      const int exponent =
          std::abs(value) < std::ldexp(1, 1 - kBias) ? 1 - kBias : std::ilogb(value);
      // The leading 1 of a normal value carries into the exponent.
      bits = (exponent + kBias - 1) * kOne + std::ldexp(std::abs(value), FractionBits - exponent);
    }
    write_as<std::uint16_t>(bits + (value < 0 ? 0x8000 : 0), to);
  }
};

}  // namespace mlgo::types
