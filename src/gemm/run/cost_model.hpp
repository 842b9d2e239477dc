#pragma once

#include <cstdint>

#include "gemm/vocabulary.hpp"
#include "mlgo/query.hpp"

namespace mlgo::gemm {

/// Rough clock counts for a discrete GPU. They only rank the schedules of one kernel on one shape;
/// which kernel to run, and whether it should balance at all, is measured and learnt.
class CostModel {
 public:
  CostModel(const Launch& launch, const Tiling& tiling, const Shape& shape, const Types& types,
            std::uint32_t compute_units);

  double clocks(const abi::Schedule& schedule) const;

  /// Whether the groups should add their own sums, rather than leave that to a second launch.
  bool should_reduce_in_kernel(const abi::Schedule& schedule) const;

  /// Whether to copy an operand of `bytes` to aligned lines first. Its own are a multiple of only
  /// `alignment` bytes apart, and each step fills `tile_lines` lines of local memory from them.
  bool should_realign(const abi::Schedule& schedule, std::uint32_t tile_lines,
                      std::uint32_t alignment, std::uint64_t bytes) const;

  /// Whether the product takes longer than the host does to launch a kernel.
  bool outlasts_a_launch(const abi::Schedule& schedule) const;

 private:
  /// What it takes to work on a tile of some size.
  struct Pace {
    double sum_bytes;    ///< Of one part of the tile.
    double shared_step;  ///< A group's share of a busy compute unit.
    double lone_step;    ///< A group with a compute unit to itself.
  };

  double computing_a_step() const;
  Pace pace_of(std::uint32_t rows, std::uint32_t columns) const;
  Pace pace_of_split_tiles(const abi::Schedule& schedule) const;
  double waves(const Pace& pace, std::uint64_t groups, std::uint32_t steps) const;
  double multiplying(const abi::Schedule& schedule) const;
  double with_reduction_in_kernel(const abi::Schedule& schedule) const;
  double with_combining(const abi::Schedule& schedule) const;

  Launch launch_;
  Tiling tiling_;
  Shape shape_;
  Types types_;
  std::uint32_t units_;
  std::uint32_t resident_;
};

}  // namespace mlgo::gemm
