#pragma once

#include <cstddef>
#include <vector>

#include "types/types.hpp"

// All that measuring knows about data types.
namespace mlgo::tuning {

using Bytes = std::vector<unsigned char>;

enum class Operand { A, B, C };

/// A and B are random for this many elements, and then repeat, so that the host can check a
/// gigabyte's product without holding it. The prime factor keeps rows from lining up with it.
inline constexpr std::size_t kPeriod = std::size_t{1021} * 64;

/// Fills C before a check. As a float it is NaN, and as an int32 an unlikely −1.
inline constexpr unsigned char kPoison = 0xFF;

/// 8-bit types are measured with int32 results, and with their zero points in the middle.
const types::Element& element_of(DataType dtype, Operand operand);
inline std::size_t element_bytes(DataType dtype, Operand operand) {
  return element_of(dtype, operand).bytes;
}

/// One period of A or B: its values, and the same as stored. Equal in every process.
const std::vector<float>& period_values(DataType dtype, Operand operand);
Bytes period_bytes(DataType dtype, Operand operand);

/// How far a right result may lie from the exact sum of `k` products.
double tolerance(DataType dtype, std::size_t k, double sum_of_squares, double largest_partial_sum);

}  // namespace mlgo::tuning
