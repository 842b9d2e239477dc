#include "tuning/measure/elements.hpp"

#include <cmath>
#include <limits>
#include <map>
#include <random>

#include "types/types.hpp"

namespace mlgo::tuning {
namespace {

/// Every bit that the type has is random. Floats lie between −1 and 1.
std::vector<float> random_period(const types::Element& element, unsigned seed) {
  const int bits = element.digits;
  std::mt19937 random(seed);
  std::vector<float> values(kPeriod);
  for (float& value : values) {
    const float centred = static_cast<float>(random() >> (32 - bits)) - std::ldexp(1.0F, bits - 1);
    value = element.is_integer() ? centred : std::ldexp(centred, 1 - bits);
  }
  return values;
}

}  // namespace

const types::Element& element_of(DataType dtype, Operand operand) {
  const types::Types all = types::types_of(dtype);
  return *(operand == Operand::A ? all.a : operand == Operand::B ? all.b : all.c);
}

const std::vector<float>& period_values(DataType dtype, Operand operand) {
  static std::map<std::pair<ElementType, Operand>, std::vector<float>> periods;
  const types::Element& element = element_of(dtype, operand);
  std::vector<float>& period = periods[{element.type, operand}];
  if (period.empty()) period = random_period(element, operand == Operand::A ? 1 : 2);
  return period;
}

Bytes period_bytes(DataType dtype, Operand operand) {
  const types::Element& element = element_of(dtype, operand);
  const std::vector<float>& values = period_values(dtype, operand);
  Bytes bytes(kPeriod * element.bytes);
  for (std::size_t i = 0; i < kPeriod; ++i)
    element.write(double{values[i]} + element.middle(), &bytes[i * element.bytes]);
  return bytes;
}

// Rounding errors add like a random walk. The worst-case bound grows with k itself, and on a long
// sum it would pass a kernel that drops terms.
double tolerance(DataType dtype, std::size_t k, double sum_of_squares, double largest_partial_sum) {
  const types::Element& c = element_of(dtype, Operand::C);
  if (c.is_integer()) return 0;
  constexpr double kMargin = 8;
  const double storing = c.relative_error * largest_partial_sum + c.absolute_error;
  // Each product may be off by a few roundings to BF16.
  const double rounding = types::types_of(dtype).may_round ? 0x1p-5 * std::sqrt(sum_of_squares) : 0;
  return storing + rounding +
         kMargin * std::numeric_limits<float>::epsilon() * std::sqrt(static_cast<double>(k)) *
             (std::sqrt(sum_of_squares) + largest_partial_sum);
}

}  // namespace mlgo::tuning
