#include "gemm/view.hpp"

namespace mlgo::gemm {

View view_of(const Matrix& matrix) {
  View view{
      matrix.along_k ? View::Layout::AlongK : View::Layout::AlongX,
      {},
      {0, matrix.batch_stride, matrix.x_stride(), matrix.k_stride(), 0, matrix.has_whole_quads},
      matrix.matrices};
  view.operand.outer_stride = matrix.outer_stride;
  return view;
}

void lay_end_to_end(abi::Operand& operand, Batches matrices, std::uint64_t elements) {
  operand.batch_stride = matrices.inner > 1 ? elements : 0;
  operand.outer_stride = matrices.outer > 1 ? elements * matrices.inner : 0;
}

View view_of(const PackedGeometry& packed, std::optional<std::uint32_t> block_width) {
  const PackFormat& format = packed.format;
  const std::uint64_t row_width = std::uint64_t{packed.block_width} * packed.group;
  View view{View::Layout::ArmBlocks,
            format,
            {0, 0, packed.row_elements, row_width, packed.group, 1},
            packed.matrices};
  lay_end_to_end(view.operand, packed.matrices,
                 format.image ? packed.rows : packed.matrix_elements);
  if (format.kind == PackFormat::Kind::Plain) {
    view.layout = View::Layout::AlongX;
    view.operand.stride = 1;
  } else if (format.kind == PackFormat::Kind::Lines) {
    // To a kernel, this is a transposed matrix like any other.
    view.layout = View::Layout::AlongK;
    view.format = {};
    view.operand.aligned = packed.has_whole_quads;
  } else if (format.kind == PackFormat::Kind::Quantized) {
    view.layout = View::Layout::Quantized;
    view.operand.k_stride = std::uint64_t{packed.depth_blocks} * packed.block_depth;
    view.operand.aligned = packed.has_whole_quads;
  } else if (format.kind == PackFormat::Kind::Panels) {
    view.operand.group = format.width / block_width.value_or(format.width);
    if (!block_width) view.layout = View::Layout::Panels;
  }
  return view;
}

std::optional<View> strided(const View& view) {
  if (view.layout == View::Layout::Quantized) return view;
  View result{View::Layout::Strided, {}, view.operand, view.matrices};
  result.operand.group = 0;
  if (view.format.kind == PackFormat::Kind::Plain) return result;
  const std::uint32_t width = view.format.width;
  if (view.format.kind != PackFormat::Kind::Panels || (width & (width - 1)) != 0)
    return std::nullopt;
  result.operand.group = __builtin_ctz(width);
  return result;
}

}  // namespace mlgo::gemm
