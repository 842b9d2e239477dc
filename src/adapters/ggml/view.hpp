#pragma once

#include <ggml.h>

#include <array>
#include <cstddef>
#include <initializer_list>

#include "mlgo/problem.hpp"

namespace mlgo::ggml {

using Sizes = std::array<cl_uint, 4>;

/// As in `kernels/shared/common.cl`: bytes, with the fastest dimension first.
struct TensorLayout {
  cl_ulong offset = 0;
  std::array<cl_ulong, 4> stride{};
  Sizes size{};
};

/// A tensor's place on the device. A default one stands for an operand that is left out.
struct View : TensorLayout {
  View() = default;
  /// Takes null too.
  explicit View(const ggml_tensor* tensor);
  /// Elements with no gaps.
  View(cl_mem buffer, std::size_t first_byte, const Sizes& sizes,
       ggml_type element = GGML_TYPE_F32);

  explicit operator bool() const { return memory != nullptr; }
  std::size_t rows() const { return std::size_t{size[1]} * size[2] * size[3]; }
  std::size_t elements() const { return size[0] * rows(); }
  std::size_t end() const;  ///< The offset of the byte after the last.

  /// At most `count` rows, matrices or batches, from the `first` on.
  View slice(int dimension, std::size_t first, std::size_t count) const;
  View swapped(int one, int other) const;

  /// The same in elements, as the library counts.
  std::size_t step(int dimension) const { return stride[dimension] / ggml_type_size(type); }
  Buffer buffer(std::size_t skipped = 0) const;

  cl_mem memory = nullptr;
  ggml_type type = GGML_TYPE_F32;
};

Sizes sizes_of(const ggml_tensor& tensor);

/// ggml reuses a tensor's memory as soon as its last reader has run. So before several nodes become
/// one launch, the last one's result must be shown not to lie on the first one's operands.
bool are_apart(const View& one, const View& other);
bool are_same_or_apart(const View& one, const View& other);

/// 4 if kernels can move aligned vectors of four along the rows of all these, else 1.
std::size_t vector_width(std::initializer_list<View> views);

}  // namespace mlgo::ggml
