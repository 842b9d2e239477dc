#pragma once

#include <cstddef>
#include <vector>

#include "mlgo/query.hpp"

// All that measuring knows about data types.
namespace mlgo::tuning {

using Bytes = std::vector<unsigned char>;

enum class Operand { A, B, C };

/// A and B are random for this many elements, and then repeat, so that the host can check a
/// gigabyte's product without holding it. The prime factor keeps rows from lining up with it.
inline constexpr std::size_t kPeriod = std::size_t{1021} * 64;

/// Fills C before a check. No product has this in every byte of an element.
inline constexpr unsigned char kPoison = 0xFF;

/// Throws an Error for a data type that cannot be measured.
std::size_t element_bytes(DataType dtype, Operand operand);

/// One period of A or B: its values, and the same as stored. Equal in every process.
const std::vector<float>& period_values(DataType dtype, Operand operand);
Bytes period_bytes(DataType dtype, Operand operand);

double read_result(DataType dtype, const unsigned char* element);

/// How far a right result may lie from the exact sum of `k` products.
double tolerance(DataType dtype, std::size_t k, double sum_of_squares, double largest_partial_sum);

}  // namespace mlgo::tuning
