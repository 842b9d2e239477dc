#pragma once

#include <cstddef>

#include "mlgo/export.hpp"
#include "mlgo/types.hpp"

namespace mlgo {

/// Block-quantised weights as files hold them: `batch` matrices of `n` rows, each of `k` weights.
/// A row is a column of B, so a product is A times their transpose.
///
/// For GGUF's types, the bytes are the rows' blocks, and `k` is a whole number of blocks. For
/// NBITS4 and NBITS8, they are MatMulNBits's inputs B, scales and zero_points, one after another.
struct BlockWeights {
  ElementType type = ElementType::Default;
  std::size_t n = 0;
  std::size_t k = 0;
  std::size_t batch = 1;

  // For NBITS4 and NBITS8 alone.
  std::size_t group_size = 0;  ///< Weights that share a scale: a power of two from 16. 0 means 32.
  ElementType scale_type = ElementType::Default;  ///< F32, which is the default, or F16.
  bool has_zero_points = false;                   ///< Without them, each is 8 or 128.
};

/// Packed weights start at a multiple of this many bytes in a buffer.
inline constexpr std::size_t kPackedAlignment = 16;

/// Matrices of one type and `k` that are packed end to end are also one matrix of all their rows,
/// if each one's `n` is a multiple of this.
inline constexpr std::size_t kPackedRows = 16;

/// Their size in a file, and on the device. These throw if there can be no such weights.
MLGO_API std::size_t stored_bytes(const BlockWeights& weights);
MLGO_API std::size_t packed_bytes(const BlockWeights& weights);

}  // namespace mlgo
