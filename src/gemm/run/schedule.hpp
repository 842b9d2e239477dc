#pragma once

#include <cstdint>

#include "gemm/vocabulary.hpp"
#include "mlgo/query.hpp"

namespace mlgo::gemm {

/// The most split tiles whose groups can add their own sums within one launch.
inline constexpr std::uint32_t kMostReducedTiles = 4096;

/// Deals a shape's tiles, and ranges of its K, to work-groups (see schedule.cl).
/// Throws if there are more than a launch can number.
abi::Schedule schedule_of(const Choice& choice, const Tiling& tiling, const Shape& shape,
                          const Types& types, std::uint32_t compute_units);

inline std::uint32_t split_tiles(const abi::Schedule& schedule) {
  return schedule.tiles - schedule.whole_tiles;
}

/// Floats of workspace for the sums of split tiles.
std::uint64_t partial_sums(const abi::Schedule& schedule);

}  // namespace mlgo::gemm
