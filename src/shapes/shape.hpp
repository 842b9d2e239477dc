#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "mlgo/query.hpp"
#include "shapes/traits.hpp"

namespace mlgo::shapes {

/// A row of a shapes file: a call, and how often a program makes it.
struct Counted {
  Shape shape;
  std::uint64_t count = 1;
  Traits traits{};
};

/// A shape in a form that compares and sorts.
using Key = std::array<std::uint32_t, 4>;

inline Key key_of(const Shape& shape) { return {shape.m, shape.n, shape.k, shape.b}; }

/// A whole call in a form that compares and sorts.
using Call = std::pair<Key, Traits>;

inline Call call_of(const Counted& entry) { return {key_of(entry.shape), entry.traits}; }

inline Counted entry_of(const Call& call, std::uint64_t count) {
  const auto& [m, n, k, b] = call.first;
  return {{m, n, k, b}, count, call.second};
}

inline double flops(const Shape& shape) { return 2.0 * shape.m * shape.n * shape.k * shape.b; }

/// So few rows that reading the RHS is most of the work, as when a language model decodes.
inline bool is_decode(const Shape& shape) { return shape.m <= 16; }

/// The groups in which benchmarks and reports sum up shapes.
inline constexpr std::array<std::string_view, 5> kShapeClasses{"decode", "batched", "small", "mid",
                                                               "large"};

/// The first class that fits.
inline std::string_view class_of(const Shape& shape) {
  if (is_decode(shape)) return kShapeClasses[0];
  if (shape.b > 1) return kShapeClasses[1];
  return kShapeClasses[flops(shape) < 2e8 ? 2 : flops(shape) < 2e10 ? 3 : 4];
}

/// `128x768x768`, with a fourth size for a batch.
inline std::string name_of(const Shape& shape) {
  return std::to_string(shape.m) + 'x' + std::to_string(shape.n) + 'x' + std::to_string(shape.k) +
         (shape.b == 1 ? "" : 'x' + std::to_string(shape.b));
}

}  // namespace mlgo::shapes
