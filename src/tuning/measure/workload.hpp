#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "mlgo/device.hpp"
#include "mlgo/problem.hpp"
#include "tuning/measure/elements.hpp"

namespace mlgo::tuning {

/// A dense row-major product to measure.
struct Workload {
  Shape shape;
  DataType dtype = DataType::F32;
  bool transpose_b = false;
  std::size_t rhs_copies = 1;  ///< Calls go through this many Bs in turn.
  bool transpose_a = false;

  Problem problem() const;
  bool has_blocks() const { return types::types_of(dtype).has_blocks(); }

  /// Of one copy. Saturates where the count passes 64 bits.
  std::size_t elements(Operand operand) const;
  /// Where a copy of B starts, in elements.
  std::size_t rhs_offset(std::size_t copy) const;
  /// With all copies.
  std::size_t bytes(Operand operand) const;
};

/// Gives a decode shape enough copies of B that none stays in the cache, as with a model's layers.
/// Block-quantised weights get them at any M. A B so small that this would take too many keeps its
/// one copy.
Workload with_rotation(Workload workload, const Device& device, RhsUse rhs);

/// The nearest shape at or above this one that the data type can have.
Shape with_whole_blocks(Shape shape, DataType dtype);

/// Why the operands do not fit the device, the sums their type, or K the blocks, if they do not.
std::optional<std::string> too_large_for(const Device& device, const Workload& workload);

}  // namespace mlgo::tuning
