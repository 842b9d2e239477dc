#pragma once

#include <cstdint>
#include <optional>

#include "gemm/run/binding.hpp"
#include "gemm/run/step.hpp"
#include "gemm/view.hpp"

namespace mlgo::gemm {

/// An operand of the tensor cores whose lines do not all start at a sector of the L2 cache.
struct SkewedOperand {
  View view;
  std::uint32_t element_bytes;
  std::uint32_t lines;
  std::uint32_t length;

  std::uint32_t alignment() const;  ///< Of the distance between its lines, in bytes.
  std::uint64_t aligned_line_bytes() const;
  std::uint64_t aligned_bytes() const;
};

/// Nothing, unless tiles of `tile_extent` would suffer from its alignment, and one launch can copy
/// it.
std::optional<SkewedOperand> as_skewed(const View& view, std::uint32_t extent,
                                       std::uint32_t tile_extent, const Product& product);

/// The launch that copies such an operand to aligned lines (see realign.cl).
class Realigner {
 public:
  /// `program` is that of the product.
  Realigner(Engine& engine, opencl::ProgramSource program, const SkewedOperand& from,
            opencl::Wait wait);

  /// How the product reads the copy.
  const abi::Operand& result() const { return result_; }

  const Step& step() const { return step_; }
  /// The step, ready to be enqueued.
  const Step& bound(const Binding& from, const Binding& to);

 private:
  abi::Operand result_;
  abi::RealignArguments arguments_;
  Step step_;
};

}  // namespace mlgo::gemm
