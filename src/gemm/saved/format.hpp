#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mlgo/block_weights.hpp"

// Saved weights. They hold the values and not the packed layout, so they serve on any device and
// with any trees:
//
//     mlgo weights 1                          the version
//     f32_nbits4 8x64x32 group=64 scales=f16  the data type; any batch axes, K and N; options
//     VALUES                                  row-major and little-endian, or blocks as in a model
//     16 hex digits                           a checksum of all that comes before
namespace mlgo::gemm {

struct SavedHeader {
  DataType dtype = DataType::F32;   ///< That the weights were packed for.
  std::vector<std::uint32_t> axes;  ///< Of the batch.
  BlockWeights weights;             ///< Their type and sizes, also if they are not in blocks.

  std::string text() const;
  std::uint64_t value_bytes() const;
  std::uint64_t total_bytes() const;
};

struct SavedWeights {
  SavedHeader header;
  std::string_view values;
};

/// Throws unless they are whole, and of a version that we read.
SavedWeights parse_saved(std::string_view bytes);

/// Ends `total_bytes` of memory, which already holds the header and the values.
void write_checksum(char* data, std::size_t total_bytes);

}  // namespace mlgo::gemm
