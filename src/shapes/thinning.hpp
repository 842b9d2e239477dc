#pragma once

#include <cstddef>
#include <vector>

#include "shapes/shape.hpp"

// A size that grows with every token gives thousands of rows that are nearly alike.
namespace mlgo::shapes {

/// A row that stands for its neighbours too.
struct Representative {
  Counted entry;  ///< One of the rows, with the counts of them all.
  std::size_t rows = 1;
};

/// Where four or more distinct rows differ in only one size, or in two that are equal, and lie
/// within the same half of a doubling, keeps the one that has the median call. Other rows stay as
/// they are, and all keep their order.
std::vector<Representative> representatives(const std::vector<Counted>& entries);

/// Their entries alone.
std::vector<Counted> thinned(const std::vector<Counted>& entries);

}  // namespace mlgo::shapes
