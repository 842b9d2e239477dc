#pragma once

#include <cstdint>

#include "gemm/vocabulary.hpp"
#include "mlgo/problem.hpp"

namespace mlgo::gemm {

/// The largest M, N, K or batch. Kernels count these in 32 bits, and addresses in `size_t`.
inline constexpr std::uint64_t kMaxSize = std::uint64_t{1} << 30;

/// One of the caller's matrices. "x" is a row of A or C, or a column of B; "k" is the other
/// dimension, so for C it is a column.
struct Matrix {
  const char* name = "";
  std::uint32_t element_bytes = 4;
  bool along_k = true;  ///< Neighbouring values of k are neighbours in memory.
  std::uint64_t ld = 0;
  std::uint64_t batch_stride = 0;  ///< 0 if one matrix serves the whole batch.
  std::uint64_t elements = 0;      ///< From its first to its last.
  bool is_dense = false;           ///< There is no gap between those.
  bool overlaps_itself = false;    ///< Its batch may hold an element twice.
  bool has_whole_quads = false;    ///< Its lines and strides are all multiples of four.

  std::uint64_t x_stride() const { return along_k ? ld : 1; }
  std::uint64_t k_stride() const { return along_k ? 1 : ld; }
};

/// A Problem that has been checked, and put the way that kernels like it.
struct Product {
  Shape shape;
  Types types;
  Activation activation = Activation::None;
  Matrix a;
  Matrix b;
  Matrix c;
  /// It is computed as Cᵀ = Bᵀ·Aᵀ, so `a` is the caller's B and the bias runs down the rows.
  bool swapped = false;

  bool is_empty() const { return shape.m == 0 || shape.n == 0 || shape.b == 0; }
};

/// Folds a batch that shares its B into M where the strides allow, and makes C's rows contiguous
/// unless B is packed. Throws if the problem cannot be right.
Product product_of(const Problem& problem, RhsUse rhs);

/// Throws if they do not go together.
Types types_of(const Problem& problem);

/// The B of a problem alone.
Matrix rhs_of(const Problem& problem);

}  // namespace mlgo::gemm
