#pragma once

#include <cstdint>

#include "gemm/vocabulary.hpp"
#include "mlgo/query.hpp"

namespace mlgo::gemm {

/// What stays in Hopper's L2 cache.
inline constexpr double kCachedBytes = 40e6;

/// Rough clock counts for a kernel that copies through tensor maps. They rank its schedules on one
/// shape: how wide the tiles are, and how the last wave is split.
double persistent_clocks(const abi::Schedule& schedule, const Launch& launch, const Shape& shape,
                         const Types& types, std::uint32_t compute_units);

}  // namespace mlgo::gemm
