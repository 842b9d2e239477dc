#pragma once

#include <cstdint>
#include <vector>

#include "kernels/build_options.hpp"
#include "types/block_format.hpp"

// The host's part of common/block_weights.cl: how block-quantised weights lie on the device.
namespace mlgo::kernels {

inline constexpr std::uint32_t kChunkK = 32;

/// Some bits of one field of a format, for a whole column.
struct WeightPlane {
  const types::BitField* field;
  std::uint32_t first_bit;
  std::uint32_t bits;
  std::uint32_t stored_bits;
  std::uint32_t piece;  ///< Bytes of a column that lie together.
  std::uint32_t start;  ///< Bytes of a column in the planes before this one.
  std::uint32_t length;

  /// Of one bit of the plane's `index`th number, counted in bits along the column.
  std::uint32_t position(std::uint32_t index, std::uint32_t bit) const;
};

/// K, padded to whole chunks and blocks.
std::uint32_t padded_depth(const types::BlockFormat& format, std::uint32_t k);
std::vector<WeightPlane> planes_of(const types::BlockFormat& format, std::uint32_t k);
std::uint32_t column_bytes(const types::BlockFormat& format, std::uint32_t k);
/// From one matrix to the next.
std::uint64_t matrix_bytes(const types::BlockFormat& format, std::uint32_t n, std::uint32_t k);

void define_format(BuildOptions& options, const types::BlockFormat& format);

}  // namespace mlgo::kernels
