#include "kernels/pack_format.hpp"

#include <algorithm>
#include <tuple>

#include "base/arithmetic.hpp"
#include "kernels/weight_planes.hpp"

namespace mlgo::kernels {
namespace {

// Panels pad K to this, so that they are also whole blocks for any k0 that divides it.
constexpr std::uint32_t kPanelDepth = 16;
// A wider row is cut down to the matrix. Up to here, the padding costs little.
constexpr std::uint64_t kWidestUncutRow = 64;

PackFormat packed_format(const Config& config, Packing packing, std::uint32_t width,
                         std::uint32_t group, bool interleaved, bool image) {
  if (packing == Packing::Lines) return {PackFormat::Kind::Lines, 1, 0, 1, true};
  interleaved = interleaved || group == 1;
  const std::uint64_t row = std::uint64_t{width} * group;
  const bool suits_block = config.k0 != 0 && kPanelDepth % config.k0 == 0 && row <= kWidestUncutRow;
  if (!config.transpose_rhs && interleaved && !image && row != 0 && row == std::uint32_t(row) &&
      (packing == Packing::Panels || suits_block)) {
    return {PackFormat::Kind::Panels, width * group, 0, 0, false, true};
  }
  return {PackFormat::Kind::Blocks, width,       config.k0, group,
          config.transpose_rhs,     interleaved, image};
}

}  // namespace

bool operator==(const PackFormat& left, const PackFormat& right) {
  const auto fields = [](const PackFormat& f) {
    return std::tie(f.kind, f.width, f.depth, f.group, f.runs_along_k, f.interleaved, f.image);
  };
  return fields(left) == fields(right);
}

std::string to_string(const PackFormat& format) {
  if (format.kind == PackFormat::Kind::Plain) return "plain";
  if (format.kind == PackFormat::Kind::Lines) return "lines";
  if (format.kind == PackFormat::Kind::Quantized) return "quantized";
  if (format.kind == PackFormat::Kind::Converted) return "converted";
  if (format.kind == PackFormat::Kind::Panels) return "panels" + std::to_string(format.width);
  return "blocks" + std::to_string(format.width) + "x" + std::to_string(format.depth) + "x" +
         std::to_string(format.group) + (format.runs_along_k ? "-transposed" : "") +
         (format.interleaved ? "-interleaved" : "") + (format.image ? "-image" : "");
}

PackFormat lhs_format(const Config& config, Packing packing) {
  if (config.family != GemmType::Reshaped) return {};
  return packed_format(config, packing, config.m0, std::max(config.v0, 1U), config.interleave_lhs,
                       false);
}

PackFormat rhs_format(const Config& config, Packing packing) {
  if (config.family == GemmType::Native) return {};
  // A kernel that reads panels can share the tensor cores' lines too.
  if (packing == Packing::Panels && config.transpose_rhs && config.h0 == 1 &&
      !config.interleave_rhs && !config.export_cl_image) {
    packing = Packing::Lines;
  }
  return packed_format(config, packing, config.n0, config.h0, config.interleave_rhs,
                       config.export_cl_image);
}

std::uint64_t PackedGeometry::bytes() const {
  return times(matrix_elements, std::uint64_t{matrices.count()} * element->bytes);
}

PackedGeometry arrange(const PackFormat& format, const types::Element& element,
                       std::uint32_t extent, std::uint32_t k, Batches matrices) {
  if (element.blocks) {
    return {format,
            &element,
            1,
            kChunkK,
            1,
            padded_depth(*element.blocks, k) / kChunkK,
            extent,
            column_bytes(*element.blocks, k),
            matrices,
            k % kChunkK == 0,
            matrix_bytes(*element.blocks, extent, k)};
  }
  PackedGeometry result{format, &element, 4, 4};
  std::uint64_t padded_k = k;
  if (format.kind == PackFormat::Kind::Plain) {
    result.group = std::max<std::uint32_t>(ceil_div(extent, 4), 1);
  } else if (format.kind == PackFormat::Kind::Panels) {
    if (format.width % 4 != 0) result.block_width = format.width;
    result.group = format.width / result.block_width;
    padded_k = round_up(k, kPanelDepth);
  } else if (format.kind == PackFormat::Kind::Lines) {
    result.block_width = result.group = 1;
    result.block_depth = 16 / element.bytes;
    padded_k = round_up(k, kLineBytes / element.bytes);
  } else {
    result.block_width = format.width;
    result.block_depth = format.depth;
    const auto blocks = std::max<std::uint32_t>(ceil_div(extent, format.width), 1);
    const bool is_wide = std::uint64_t{format.width} * format.group > kWidestUncutRow;
    result.group = format.group == 0 ? blocks : format.group;
    if (is_wide) result.group = std::min(format.group, blocks);
  }
  const std::uint64_t row_width = std::uint64_t{result.block_width} * result.group;
  result.depth_blocks = ceil_div(padded_k, result.block_depth);
  result.rows = ceil_div(extent, row_width);
  result.row_elements = row_width * result.block_depth * result.depth_blocks;
  result.matrices = matrices;
  result.matrix_elements = times(result.rows, result.row_elements);
  result.has_whole_quads = k % 4 == 0;
  return result;
}

}  // namespace mlgo::kernels
