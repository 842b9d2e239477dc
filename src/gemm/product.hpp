#pragma once

#include <cstdint>

#include "gemm/matrix.hpp"
#include "mlgo/problem.hpp"

namespace mlgo::gemm {

/// The largest M, N, K or batch. Kernels count these in 32 bits, and addresses in `size_t`.
inline constexpr std::uint64_t kMaxSize = std::uint64_t{1} << 30;

/// A Problem that has been checked, and put the way that kernels like it.
struct Product {
  Shape shape;  ///< Its batch counts the products of both levels.
  Types types;
  Activation activation = Activation::None;
  Matrix a;
  Matrix b;
  Matrix c;
  /// It is computed as Cᵀ = Bᵀ·Aᵀ, so `a` is the caller's B and the bias runs down the rows.
  bool swapped = false;
  std::uint32_t inner_batch = 1;
  std::uint32_t stack = 0;
  std::uint64_t index_stride = 0;

  bool is_empty() const { return shape.m == 0 || shape.n == 0 || shape.b == 0; }
};

/// Folds a batch that shares its B into M where the strides allow, and makes C's rows contiguous
/// unless B is packed. `packed` is then its type. Throws if the problem cannot be right.
Product product_of(const Problem& problem, const types::Element* packed = nullptr);

/// Throws if they do not go together.
Types types_of(const Problem& problem, const types::Element* packed = nullptr);

/// The B of a problem alone.
Matrix rhs_of(const Problem& problem);

}  // namespace mlgo::gemm
