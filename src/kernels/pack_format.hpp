#pragma once

#include <cstdint>
#include <string>

#include "mlgo/config.hpp"
#include "types/element.hpp"

namespace mlgo::kernels {

/// How a choice wants an operand arranged. Equal formats can share one packed copy.
struct PackFormat {
  enum class Kind : std::uint8_t {
    Plain,      ///< Not packed. Kept weights are a row-major copy.
    Panels,     ///< Strips of `width` values of x, each stored as [k][width], whatever k0 is.
    Lines,      ///< For tensor cores: [x][k], each line padded to 128 bytes.
    Blocks,     ///< Any other of Arm Compute Library's arrangements.
    Quantized,  ///< Block-quantised weights, as every kernel reads them.
    Converted,  ///< An A that its kernel's own first pass turns into 16-bit floats.
  };

  Kind kind = Kind::Plain;
  std::uint32_t width = 0;  ///< Of a panel or a block.
  std::uint32_t depth = 0;  ///< A block's values of k.
  std::uint32_t group = 0;  ///< Blocks in a packed row; 0 means all of them.
  bool runs_along_k = false;
  bool interleaved = false;
  bool image = false;
};

bool operator==(const PackFormat& left, const PackFormat& right);
inline bool operator!=(const PackFormat& left, const PackFormat& right) { return !(left == right); }

/// Whether a kernel that wants one format can use weights kept in another. Lines are a transposed
/// matrix, which every kernel can read as it lies.
inline bool can_read(const PackFormat& wanted, const PackFormat& kept) {
  return wanted == kept ||
         (wanted.kind == PackFormat::Kind::Plain && kept.kind == PackFormat::Kind::Lines);
}

/// `plain`, `panels32`, `lines`, `blocks4x8x2-transposed-image`
std::string to_string(const PackFormat& format);

/// Tensor-core kernels step through K by one line.
inline constexpr std::uint32_t kLineBytes = 128;

/// The packed formats that a kernel can read.
enum class Packing : std::uint8_t { Any, Panels, Lines };

PackFormat lhs_format(const Config& config, Packing packing);
PackFormat rhs_format(const Config& config, Packing packing);

/// The distinct matrices of an operand, along each level of the batch.
struct Batches {
  std::uint32_t inner = 1;
  std::uint32_t outer = 1;

  std::uint32_t count() const { return inner * outer; }
};

/// A format at a given size, in the terms of packed_blocks.cl.
struct PackedGeometry {
  PackFormat format;
  const types::Element* element = nullptr;
  std::uint32_t block_width = 0;
  std::uint32_t block_depth = 0;
  std::uint32_t group = 0;
  std::uint32_t depth_blocks = 0;
  std::uint64_t rows = 0;  ///< Packed rows in one matrix.
  std::uint64_t row_elements = 0;
  Batches matrices{};
  bool has_whole_quads = true;  ///< Along K, before padding.
  std::uint64_t matrix_elements = 0;

  std::uint64_t bytes() const;
};

PackedGeometry arrange(const PackFormat& format, const types::Element& element,
                       std::uint32_t extent, std::uint32_t k, Batches matrices);

}  // namespace mlgo::kernels
