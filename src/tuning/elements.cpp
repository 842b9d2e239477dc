#include "tuning/elements.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "mlgo/error.hpp"

namespace mlgo::tuning {
namespace {

void require_f32(DataType dtype) {
  if (dtype != DataType::F32) {
    throw Error(ErrorCode::Unsupported, "this version runs F32 only, not " + to_string(dtype));
  }
}

std::vector<float> random_period(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> values(kPeriod);
  for (float& value : values) value = std::ldexp(static_cast<float>(random() >> 8), -23) - 1;
  return values;
}

}  // namespace

std::size_t element_bytes(DataType dtype, Operand /*operand*/) {
  require_f32(dtype);
  return sizeof(float);
}

const std::vector<float>& period_values(DataType dtype, Operand operand) {
  require_f32(dtype);
  static const std::vector<float> lhs = random_period(1);
  static const std::vector<float> rhs = random_period(2);
  return operand == Operand::A ? lhs : rhs;
}

Bytes period_bytes(DataType dtype, Operand operand) {
  Bytes bytes(kPeriod * element_bytes(dtype, operand));
  std::memcpy(bytes.data(), period_values(dtype, operand).data(), bytes.size());
  return bytes;
}

double read_result(DataType dtype, const unsigned char* element) {
  require_f32(dtype);
  float value = 0;
  std::memcpy(&value, element, sizeof value);
  return value;
}

// Rounding errors add like a random walk. The worst-case bound grows with k itself, and on a long
// sum it would pass a kernel that drops terms.
double tolerance(DataType dtype, std::size_t k, double sum_of_squares, double largest_partial_sum) {
  require_f32(dtype);
  constexpr double kMargin = 8;
  return kMargin * std::numeric_limits<float>::epsilon() * std::sqrt(static_cast<double>(k)) *
         (std::sqrt(sum_of_squares) + largest_partial_sum);
}

}  // namespace mlgo::tuning
