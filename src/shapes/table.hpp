#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "shapes/shape.hpp"

namespace mlgo::shapes {

inline constexpr std::size_t kMaxShapes = 1'000'000;

/// Throws if a file may not have so many.
void check_shape_count(std::size_t shapes);

/// Distinct calls, in order of first appearance.
class Table {
 public:
  /// A call that is already here has its count raised.
  void add(const Counted& entry);

  const std::vector<Counted>& entries() const { return entries_; }

 private:
  std::vector<Counted> entries_;
  std::map<Call, std::size_t> position_of_;
};

}  // namespace mlgo::shapes
