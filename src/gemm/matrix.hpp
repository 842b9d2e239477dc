#pragma once

#include <array>
#include <cstdint>

#include "gemm/vocabulary.hpp"
#include "mlgo/problem.hpp"

namespace mlgo::gemm {

/// `count` places, `stride` elements apart.
struct Dimension {
  std::uint64_t stride = 0;
  std::uint64_t count = 1;
};

/// One of the caller's matrices. "x" is a row of A or C, or a column of B; "k" is the other
/// dimension, so for C it is a column.
struct Matrix {
  const char* name = "";
  std::uint32_t element_bytes = 4;
  bool along_k = true;  ///< Neighbouring values of k are neighbours in memory.
  std::uint64_t ld = 0;
  std::uint64_t batch_stride = 0;  ///< 0 if one matrix serves the whole batch.
  std::uint64_t outer_stride = 0;
  Batches matrices{};
  std::uint64_t elements = 0;             ///< From its first to its last.
  bool has_whole_quads = false;           ///< Its lines and strides are all multiples of four.
  std::array<Dimension, 4> dimensions{};  ///< As the caller gave them, by rising stride.

  std::uint64_t x_stride() const { return along_k ? ld : 1; }
  std::uint64_t k_stride() const { return along_k ? 1 : ld; }

  /// Its batches may hold an element twice.
  bool overlaps_itself() const;
};

/// `xs` by `ks` elements in each product of the batch. Throws if the layout cannot be right.
Matrix matrix_of(const char* name, std::uint32_t element_bytes, const Layout& layout, bool along_k,
                 std::uint64_t xs, std::uint64_t ks, Batches batch);

/// Whether two matrices share a byte, if they start at these addresses. Where strides interleave
/// so finely that a search would take long, the answer is no.
bool overlap(const Matrix& one, std::uint64_t start, const Matrix& other,
             std::uint64_t other_start);

}  // namespace mlgo::gemm
