#pragma once

#include <cstdint>

#include "gemm/abi.hpp"
#include "gemm/tiling.hpp"
#include "mlgo/query.hpp"

namespace mlgo::gemm {

/// Rough clock counts for a discrete GPU. They only rank the schedules of one kernel on one shape;
/// which kernel to run, and whether it should balance at all, is measured and learnt.
class CostModel {
 public:
  CostModel(const Launch& launch, const Tiling& tiling, const Shape& shape, DataType dtype,
            std::uint32_t compute_units);

  double clocks(const abi::Schedule& schedule) const;

  /// Whether the groups should add their own sums, rather than leave that to a second launch.
  bool should_meet(const abi::Schedule& schedule) const;

 private:
  double waves(std::uint64_t groups, std::uint32_t steps) const;
  double multiplying(const abi::Schedule& schedule) const;
  double with_meeting(const abi::Schedule& schedule) const;
  double with_combining(const abi::Schedule& schedule) const;

  std::uint32_t units_;
  std::uint32_t resident_;
  bool can_meet_;
  double sum_bytes_;    ///< Of one part of a tile.
  double shared_step_;  ///< A group's share of a busy compute unit.
  double lone_step_;    ///< A group with a compute unit to itself.
};

}  // namespace mlgo::gemm
