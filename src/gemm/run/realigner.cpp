#include "gemm/run/realigner.hpp"

#include <utility>

#include "base/arithmetic.hpp"

namespace mlgo::gemm {
namespace {

constexpr std::uint32_t kChunkBytes = 16;
constexpr std::uint32_t kSectorBytes = 32;
constexpr std::size_t kRealignGroup = 256;

std::uint64_t line_stride(const View& view) {
  return view.layout == View::Layout::AlongK ? view.operand.stride : view.operand.k_stride;
}

abi::Operand aligned_copy_of(const SkewedOperand& from) {
  abi::Operand copy = from.view.operand;
  const std::uint64_t stride = from.aligned_line_bytes() / from.element_bytes;
  (from.view.layout == View::Layout::AlongK ? copy.stride : copy.k_stride) = stride;
  lay_end_to_end(copy, from.view.matrices, stride * from.lines);
  return copy;
}

}  // namespace

std::uint32_t SkewedOperand::alignment() const {
  return alignment_of(line_stride(view) * element_bytes);
}

std::uint64_t SkewedOperand::aligned_line_bytes() const {
  return round_up(std::uint64_t{length} * element_bytes, kLineBytes);
}

std::uint64_t SkewedOperand::aligned_bytes() const {
  return times(times(aligned_line_bytes(), lines), view.matrices.count());
}

std::optional<SkewedOperand> as_skewed(const View& view, std::uint32_t extent,
                                       std::uint32_t tile_extent, const Product& product) {
  const std::uint32_t bytes = product.types.b->bytes;
  const bool along_k = view.layout == View::Layout::AlongK;
  // As in lines.cl: the others are gathered an element at a time, at any alignment.
  const bool is_contiguous = along_k || (bytes == 2 && tile_extent % 64 == 0);
  if (!is_contiguous || line_stride(view) * bytes % kSectorBytes == 0) return std::nullopt;
  const Shape& shape = product.shape;
  const SkewedOperand skewed{view, bytes, along_k ? extent : shape.k, along_k ? shape.k : extent};
  const bool fits_a_launch =
      view.matrices.count() <= UINT16_MAX &&
      times(skewed.aligned_line_bytes() / kChunkBytes, skewed.lines) <= INT32_MAX;
  return shape.k != 0 && fits_a_launch ? std::optional(skewed) : std::nullopt;
}

Realigner::Realigner(Engine& engine, opencl::ProgramSource program, const SkewedOperand& from,
                     opencl::Wait wait)
    : result_(aligned_copy_of(from)),
      arguments_{from.view.operand,
                 line_stride(from.view),
                 0,
                 from.lines,
                 from.length,
                 static_cast<std::uint32_t>(from.aligned_line_bytes() / kChunkBytes),
                 from.view.matrices.inner},
      step_(engine, with_kernel(std::move(program), "realign"), wait, {kRealignGroup, 1},
            {static_cast<std::size_t>(
                 ceil_div(std::uint64_t{from.lines} * arguments_.chunks, kRealignGroup)),
             from.view.matrices.count()}) {}

const Step& Realigner::bound(const Binding& from, const Binding& to) {
  abi::RealignArguments arguments = arguments_;
  arguments.from.offset = from.offset;
  arguments.to_offset = to.offset;
  step_.bind({from.memory, to.memory}, arguments);
  return step_;
}

}  // namespace mlgo::gemm
