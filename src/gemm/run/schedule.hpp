#pragma once

#include <cstdint>

#include "gemm/vocabulary.hpp"
#include "mlgo/query.hpp"

namespace mlgo::gemm {

/// Deals a shape's tiles, and ranges of its K, to work-groups (see schedule.cl).
/// Throws if there are more than a launch can number.
abi::Schedule schedule_of(const Choice& choice, const Tiling& tiling, const Shape& shape,
                          const Types& types, std::uint32_t compute_units);
/// The costs above are an NVIDIA GPU's. Other GPUs balance by a rule that assumes none.
abi::Schedule schedule_of(const Choice& choice, const Tiling& tiling, const Shape& shape,
                          const Types& types, const Device& device);

/// For a kernel that copies through tensor maps. To balance, it also narrows its tiles, by
/// `column_step` at a time.
abi::Schedule persistent_schedule_of(const Launch& launch, const Tiling& tiling, const Shape& shape,
                                     const Types& types, std::uint32_t compute_units,
                                     std::uint32_t column_step);

/// Adds what only the kernels need. The batch has `inner_batch` products in its inner level.
abi::Schedule for_launch(abi::Schedule schedule, std::uint32_t inner_batch);

/// How many groups one launch may take to stay within `most_flop`, but at least one for each
/// compute unit, as fewer would end no sooner. 0 if it may take them all.
std::size_t groups_in_a_launch(const abi::Schedule& schedule, const Tiling& tiling,
                               const Shape& shape, std::uint64_t most_flop,
                               std::uint32_t compute_units);

inline std::uint32_t split_tiles(const abi::Schedule& schedule) {
  return schedule.tiles - schedule.whole_tiles;
}

/// Floats of workspace for the sums of split tiles.
std::uint64_t partial_sums(const abi::Schedule& schedule);

}  // namespace mlgo::gemm
