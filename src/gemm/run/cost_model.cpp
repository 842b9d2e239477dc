#include "gemm/run/cost_model.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "gemm/elements.hpp"
#include "gemm/format.hpp"
#include "gemm/run/schedule.hpp"

namespace mlgo::gemm {
namespace {

constexpr double kBytesPerClock = 24;  // From L2 to one compute unit.
constexpr double kLatency = 800;       // Of a load from memory.
constexpr double kLoneGroupSlowdown = 1.25;
constexpr double kKernelGap = 4000;     // Between two kernels on the device.
constexpr double kTwoLaunches = 19000;  // What the host needs for them, beyond one short kernel.
// What a line of a tile costs the tensor cores beyond an aligned one.
constexpr double kSkewedLine = 6.5;
constexpr double kLineOffItsSector = 3;

double products_per_clock(Kernel kernel, DataType dtype) {
  if (!uses_tensor_cores(kernel)) return 100;
  return (kernel == Kernel::Wgmma ? 3400.0 : 2200.0) / element_bytes(dtype);
}

double parts(const abi::Schedule& schedule) { return 1.0 * schedule.steps / schedule.share; }

}  // namespace

CostModel::CostModel(const Launch& launch, const Tiling& tiling, const Shape& shape, DataType dtype,
                     std::uint32_t compute_units)
    : launch_(launch),
      tiling_(tiling),
      shape_(shape),
      dtype_(dtype),
      units_(compute_units),
      resident_(std::max(launch.resident, 1U)) {}

double CostModel::computing_a_step() const {
  const double products = 1.0 * tiling_.rows * tiling_.columns * tiling_.depth;
  return products / products_per_clock(launch_.kernel, dtype_);
}

CostModel::Pace CostModel::pace_of(std::uint32_t rows, std::uint32_t columns) const {
  rows = std::min(rows, tiling_.rows);
  columns = std::min(columns, tiling_.columns);
  const double bytes = 1.0 * (rows + columns) * tiling_.depth * element_bytes(dtype_);
  // Products that keep the tensor cores busy find more of their operands nearby.
  const bool is_busy = uses_tensor_cores(launch_.kernel) && rows >= 64 && columns >= 64;
  const double copying = bytes / (kBytesPerClock * (is_busy ? 1.5 : 1));
  const double step = std::max(computing_a_step(), copying);
  return {
      1.0 * rows * columns * kSumBytes, step,
      std::max(step * (resident_ > 1 ? kLoneGroupSlowdown : 1), kLatency / (tiling_.stages - 1))};
}

CostModel::Pace CostModel::pace_of_split_tiles(const abi::Schedule& schedule) const {
  if (schedule.rim_tiles == 0) return pace_of(shape_.m, shape_.n);
  const Pace right = pace_of(shape_.m, schedule.rim_down != 0 ? shape_.n % tiling_.columns : 0);
  const bool has_bottom = schedule.rim_tiles > schedule.rim_down;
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
  // Mixed with a rim's groups, whole tiles are not dealt evenly unless they fill every unit.
  const std::uint64_t whole = schedule.rim_tiles == 0
                                  ? schedule.whole_tiles
                                  : round_up(schedule.whole_tiles, units_ * resident_);
  return waves(pace_of(shape_.m, shape_.n), whole, schedule.steps) +
         waves(split, groups, schedule.share) + restart + traffic;
}

double CostModel::with_meeting(const abi::Schedule& schedule) const {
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

bool CostModel::should_meet(const abi::Schedule& schedule) const {
  return uses_ptx(launch_) && split_tiles(schedule) != 0 &&
         split_tiles(schedule) <= kMostMeetings &&
         with_meeting(schedule) < with_combining(schedule);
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

double CostModel::clocks(const abi::Schedule& schedule) const {
  if (split_tiles(schedule) == 0) return multiplying(schedule);
  return should_meet(schedule) ? with_meeting(schedule) : with_combining(schedule);
}

}  // namespace mlgo::gemm
