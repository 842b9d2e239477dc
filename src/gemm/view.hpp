#pragma once

#include <cstdint>
#include <optional>

#include "gemm/abi.hpp"
#include "gemm/format.hpp"
#include "gemm/product.hpp"

namespace mlgo::gemm {

/// An operand as a kernel addresses it.
struct View {
  /// As in common.cl.
  enum class Layout : std::uint8_t { AlongK, AlongX, Panels, Blocks, Strided };

  // These are built into the kernel.
  Layout layout = Layout::AlongK;
  PackFormat format;

  /// Given at launch. Its offset is still to be added, and may take away its alignment.
  abi::Operand operand{};
};

View view_of(const Matrix& matrix);

/// A packed operand, for a kernel whose work-items take `block_width` values of x.
View view_of(const PackedGeometry& packed, Kernel kernel, std::uint32_t block_width);

/// The same memory for the one kernel that learns its layouts at launch, if it can read it.
std::optional<View> strided(const View& view);

}  // namespace mlgo::gemm
