#include "gemm/run/cost_model.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "gemm/run/schedule.hpp"

namespace mlgo::gemm {
namespace {

// Times are in clocks of the device, and come from measurements on an H100.
constexpr double kBytesPerClock = 24;  // From L2 to one compute unit.
constexpr double kLatency = 800;       // Of a load from memory.
// A work-group that was meant to share its compute unit is this much slower alone.
constexpr double kLoneGroupSlowdown = 1.25;
constexpr double kKernelGap = 4000;     // Between two kernels on the device.
constexpr double kTwoLaunches = 19000;  // What the host needs for them, beyond one short kernel.
// The tensor cores' kernels copy tiles in lines of 128 bytes. A line takes this much longer
constexpr double kSkewedLine = 6.5;      // if it does not start at a multiple of 16 bytes,
constexpr double kLineOffItsSector = 3;  // and this much if only not at a multiple of 32.

double parts(const abi::Schedule& schedule) { return 1.0 * schedule.steps / schedule.share; }

}  // namespace

CostModel::CostModel(const Launch& launch, const Tiling& tiling, const Shape& shape,
                     const Types& types, std::uint32_t compute_units)
    : launch_(launch),
      tiling_(tiling),
      shape_(shape),
      types_(types),
      units_(compute_units),
      resident_(std::max(launch.resident, 1U)) {}

double CostModel::computing_a_step() const {
  const double products = 1.0 * tiling_.rows * tiling_.columns * tiling_.depth;
  return products / description_of(launch_.kernel).products_per_clock(types_);
}

CostModel::Pace CostModel::pace_of(std::uint32_t rows, std::uint32_t columns) const {
  rows = std::min(rows, tiling_.rows);
  columns = std::min(columns, tiling_.columns);
  const double bytes = (1.0 * rows * types_.a->bytes + columns * types_.b->bytes) * tiling_.depth;
  // Products that keep the tensor cores busy find more of their operands nearby.
  const bool is_busy =
      description_of(launch_.kernel).facts.uses_tensor_cores && rows >= 64 && columns >= 64;
  const double copying = bytes / (kBytesPerClock * (is_busy ? 1.5 : 1));
  const double step = std::max(computing_a_step(), copying);
  return {1.0 * rows * columns * kSumBytes, step,
          std::max(step * (resident_ > 1 ? kLoneGroupSlowdown : 1),
                   kLatency / std::max(tiling_.stages - 1, 1U))};
}

CostModel::Pace CostModel::pace_of_split_tiles(const abi::Schedule& schedule) const {
  if (schedule.edge_tiles == 0) return pace_of(shape_.m, shape_.n);
  const Pace right =
      pace_of(shape_.m, schedule.right_edge_tiles != 0 ? shape_.n % tiling_.columns : 0);
  const bool has_bottom = schedule.edge_tiles > schedule.right_edge_tiles;
  const Pace bottom = pace_of(has_bottom ? shape_.m % tiling_.rows : 0, shape_.n);
  return right.sum_bytes > bottom.sum_bytes ? right : bottom;
}

double CostModel::waves(const Pace& pace, std::uint64_t groups, std::uint32_t steps) const {
  const std::uint64_t per_unit = ceil_div(groups, units_);
  return steps *
         std::max(per_unit * pace.shared_step, ceil_div(per_unit, resident_) * pace.lone_step);
}

double CostModel::multiplying(const abi::Schedule& schedule) const {
  const Pace split = pace_of_split_tiles(schedule);
  const std::uint32_t groups = schedule.groups - schedule.whole_tiles;
  const double restart = schedule.straddles * 3 * kLatency;
  const double traffic =
      (1 + schedule.straddles) * groups * split.sum_bytes / (units_ * kBytesPerClock);
  // Mixed with the groups of edge tiles, whole tiles are not dealt evenly unless they fill every
  // unit.
  const std::uint64_t whole = schedule.edge_tiles == 0
                                  ? schedule.whole_tiles
                                  : round_up(schedule.whole_tiles, units_ * resident_);
  return waves(pace_of(shape_.m, shape_.n), whole, schedule.steps) +
         waves(split, groups, schedule.share) + restart + traffic;
}

double CostModel::with_reduction_in_kernel(const abi::Schedule& schedule) const {
  const double bytes = pace_of_split_tiles(schedule).sum_bytes;
  return multiplying(schedule) + 3 * kLatency +
         parts(schedule) * (kLatency / 16 + bytes / (1.5 * kBytesPerClock));
}

double CostModel::with_combining(const abi::Schedule& schedule) const {
  const double bytes =
      parts(schedule) * split_tiles(schedule) * pace_of_split_tiles(schedule).sum_bytes;
  const double adding = kLatency * parts(schedule) / 8 + bytes / (units_ * kBytesPerClock);
  return std::max(multiplying(schedule) + kKernelGap + adding, kTwoLaunches);
}

bool CostModel::should_reduce_in_kernel(const abi::Schedule& schedule) const {
  return kernels::uses_ptx(launch_) && split_tiles(schedule) != 0 &&
         split_tiles(schedule) <= abi::MOST_REDUCED_TILES &&
         with_reduction_in_kernel(schedule) < with_combining(schedule);
}

bool CostModel::should_realign(const abi::Schedule& schedule, std::uint32_t tile_lines,
                               std::uint32_t alignment, std::uint64_t bytes) const {
  const std::uint64_t steps =
      ceil_div(schedule.whole_tiles, units_) * schedule.steps +
      ceil_div(schedule.groups - schedule.whole_tiles, units_) * schedule.share;
  // Some of the extra work hides behind the products.
  const double each_step =
      tile_lines * (alignment < 16 ? kSkewedLine : kLineOffItsSector) - computing_a_step() / 3;
  const double copying = kKernelGap / 2 + kLatency + 2.0 * bytes / (units_ * kBytesPerClock);
  const double aligned = clocks(schedule);
  return std::max(aligned + copying, kTwoLaunches) < aligned + steps * each_step;
}

bool CostModel::outlasts_a_launch(const abi::Schedule& schedule) const {
  return clocks(schedule) > kTwoLaunches / 2;
}

double CostModel::clocks(const abi::Schedule& schedule) const {
  if (split_tiles(schedule) == 0) return multiplying(schedule);
  return should_reduce_in_kernel(schedule) ? with_reduction_in_kernel(schedule)
                                           : with_combining(schedule);
}

}  // namespace mlgo::gemm
