#include "gemm/view.hpp"

namespace mlgo::gemm {

View view_of(const Matrix& matrix) {
  return {
      matrix.along_k ? View::Layout::AlongK : View::Layout::AlongX,
      {},
      {0, matrix.batch_stride, matrix.x_stride(), matrix.k_stride(), 0, matrix.has_whole_quads}};
}

View view_of(const PackedGeometry& packed, std::optional<std::uint32_t> block_width) {
  const PackFormat& format = packed.format;
  const std::uint64_t matrix = format.image ? packed.rows : packed.rows * packed.row_elements;
  const std::uint64_t row_width = std::uint64_t{packed.block_width} * packed.group;
  View view{View::Layout::Blocks,
            format,
            {0, packed.matrices > 1 ? matrix : 0, packed.row_elements, row_width, packed.group, 1}};
  if (format.kind == PackFormat::Kind::Plain) {
    view.layout = View::Layout::AlongX;
    view.operand.stride = 1;
  } else if (format.kind == PackFormat::Kind::Lines) {
    // To a kernel, this is a transposed matrix like any other.
    view.layout = View::Layout::AlongK;
    view.format = {};
    view.operand.aligned = packed.has_whole_quads;
  } else if (format.kind == PackFormat::Kind::Panels) {
    view.operand.group = format.width / block_width.value_or(format.width);
    if (!block_width) view.layout = View::Layout::Panels;
  }
  return view;
}

std::optional<View> strided(const View& view) {
  View result{View::Layout::Strided, {}, view.operand};
  result.operand.group = 0;
  if (view.format.kind == PackFormat::Kind::Plain) return result;
  const std::uint32_t width = view.format.width;
  if (view.format.kind != PackFormat::Kind::Panels || (width & (width - 1)) != 0)
    return std::nullopt;
  result.operand.group = __builtin_ctz(width);
  return result;
}

}  // namespace mlgo::gemm
