#pragma once

#include <cstdint>
#include <optional>

#include "gemm/product.hpp"
#include "gemm/vocabulary.hpp"

namespace mlgo::gemm {

/// An operand as a kernel addresses it.
struct View {
  /// As in common/addressing.cl.
  enum class Layout : std::uint8_t { AlongK, AlongX, Panels, ArmBlocks, Strided, Quantized };

  // These are built into the kernel.
  Layout layout = Layout::AlongK;
  PackFormat format;

  /// Given at launch. Its offset is still to be added, and may take away its alignment.
  abi::Operand operand{};
  Batches matrices{};
};

View view_of(const Matrix& matrix);

/// A packed operand. With a `block_width`, panels are seen as blocks of that many values of x.
View view_of(const PackedGeometry& packed, std::optional<std::uint32_t> block_width);

/// Sets the strides of matrices that follow one another, `elements` apart.
void lay_end_to_end(abi::Operand& operand, Batches matrices, std::uint64_t elements);

/// The same memory for the one kernel that learns its layouts at launch, if it can read it.
std::optional<View> strided(const View& view);

}  // namespace mlgo::gemm
