#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "mlgo/block_weights.hpp"

namespace mlgo::types {

/// A number that is repeated along a row of weights, and where files keep its bits.
struct BitField {
  std::uint32_t bits = 0;    ///< 0 in a format that lacks it.
  std::uint32_t period = 1;  ///< Weights that share one.
  /// Of one bit of the `index`th in a record, counted in bits from the record's start.
  std::uint32_t (*position)(std::uint32_t index, std::uint32_t bit) = nullptr;
  std::uint32_t array = 0;
};

/// A file holds a row as a run of records in each of its arrays. GGUF has one array, of blocks.
struct Record {
  std::uint32_t weights;
  std::uint32_t bytes;
};

/// A format of block-quantised weights, as data. In all of them, a weight is
///
///     scale · (subscale − subscale_zero) · (code − zero) + min_sign · min · submin
///
/// where a missing factor is 1, `zero` is `zero_point` or else `code_zero`, and a `table` replaces
/// the code with its entry.
struct BlockFormat {
  std::uint32_t block = 32;  ///< A row holds whole blocks of this many weights.
  std::vector<Record> arrays;
  BitField code;
  BitField scale;  ///< F32, F16, or in 8 bits the power 2^(e − 128).
  std::int32_t code_zero = 0;
  bool has_signed_codes = false;
  BitField min{};  ///< F16.
  std::int32_t min_sign = 0;
  BitField subscale{};  ///< Signed, if it has 8 bits.
  std::int32_t subscale_zero = 0;
  BitField submin{};
  BitField zero_point{};
  const std::array<std::int8_t, 16>* table = nullptr;
  bool pads_rows = false;  ///< K may end within a block.

  /// Of one row of `k` weights, in one array.
  std::uint64_t row_bytes(std::size_t array, std::uint64_t k) const;
};

/// Throws unless the type is one of GGUF's.
BlockFormat gguf_format(ElementType type);
/// ONNX Runtime's MatMulNBits.
BlockFormat nbits_format(std::uint32_t bits, std::uint32_t group_size, std::uint32_t scale_bytes,
                         bool has_zero_points);

}  // namespace mlgo::types
