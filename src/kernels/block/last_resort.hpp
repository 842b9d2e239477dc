#pragma once

#include "mlgo/launch.hpp"

namespace mlgo::kernels {

/// Runs on any device, for when no tree has a leaf that does.
inline constexpr Choice kSafeChoice{{GemmType::Native, 4, 4, 4}, {Kernel::Block}};

/// Built to take any strides at launch. It is slow, but one build serves every product: while
/// others build, and for products that only scale C.
inline constexpr Choice kStandbyChoice{{GemmType::Native, 4, 4, 1}, {Kernel::Block, {0, 1, 1}}};

}  // namespace mlgo::kernels
