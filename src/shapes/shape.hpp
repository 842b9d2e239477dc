#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "mlgo/query.hpp"

namespace mlgo::shapes {

/// A shape, and how often a program runs it.
struct Counted {
  Shape shape;
  std::uint64_t count = 1;
};

/// A shape in a form that compares and sorts.
using Key = std::array<std::uint32_t, 4>;

inline Key key_of(const Shape& shape) { return {shape.m, shape.n, shape.k, shape.b}; }

inline double flops(const Shape& shape) { return 2.0 * shape.m * shape.n * shape.k * shape.b; }

/// `128x768x768`, with a fourth size for a batch.
inline std::string name_of(const Shape& shape) {
  return std::to_string(shape.m) + 'x' + std::to_string(shape.n) + 'x' + std::to_string(shape.k) +
         (shape.b == 1 ? "" : 'x' + std::to_string(shape.b));
}

}  // namespace mlgo::shapes
