#include "tuning/measure/elements.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "gemm/elements.hpp"
#include "gemm/host_elements.hpp"

namespace mlgo::tuning {
namespace {

/// Every bit that the type has is random. Floats lie between −1 and 1.
std::vector<float> random_period(DataType dtype, unsigned seed) {
  const int bits = dtype == DataType::F32 ? 24 : dtype == DataType::F16 ? 11 : 8;
  std::mt19937 random(seed);
  std::vector<float> values(kPeriod);
  for (float& value : values) {
    const float centred = static_cast<float>(random() >> (32 - bits)) - std::ldexp(1.0F, bits - 1);
    value = dtype == DataType::QASYMM8 ? centred : std::ldexp(centred, 1 - bits);
  }
  return values;
}

}  // namespace

std::size_t element_bytes(DataType dtype, Operand operand) {
  const bool holds_sums = dtype == DataType::QASYMM8 && operand == Operand::C;
  return holds_sums ? gemm::kSumBytes : gemm::element_bytes(dtype);
}

const std::vector<float>& period_values(DataType dtype, Operand operand) {
  static const auto periods = [] {
    std::array<std::array<std::vector<float>, 2>, 3> made;
    for (const DataType each : {DataType::F32, DataType::F16, DataType::QASYMM8}) {
      made[static_cast<std::size_t>(each)] = {random_period(each, 1), random_period(each, 2)};
    }
    return made;
  }();
  return periods.at(static_cast<std::size_t>(dtype))[operand == Operand::A ? 0 : 1];
}

Bytes period_bytes(DataType dtype, Operand operand) {
  const std::size_t size = gemm::element_bytes(dtype);
  const std::vector<float>& values = period_values(dtype, operand);
  Bytes bytes(kPeriod * size);
  for (std::size_t i = 0; i < kPeriod; ++i) gemm::write_element(dtype, values[i], &bytes[i * size]);
  return bytes;
}

// Rounding errors add like a random walk. The worst-case bound grows with k itself, and on a long
// sum it would pass a kernel that drops terms.
double tolerance(DataType dtype, std::size_t k, double sum_of_squares, double largest_partial_sum) {
  if (dtype == DataType::QASYMM8) return 0;
  constexpr double kMargin = 8;
  const double storing = dtype == DataType::F16 ? 0x1p-11 * largest_partial_sum + 0x1p-25 : 0;
  return storing + kMargin * std::numeric_limits<float>::epsilon() *
                       std::sqrt(static_cast<double>(k)) *
                       (std::sqrt(sum_of_squares) + largest_partial_sum);
}

}  // namespace mlgo::tuning
