#include "gemm/cost_model.hpp"

#include <algorithm>

#include "gemm/arithmetic.hpp"
#include "gemm/elements.hpp"
#include "gemm/format.hpp"
#include "gemm/schedule.hpp"

namespace mlgo::gemm {
namespace {

constexpr double kBytesPerClock = 24;  // From L2 to one compute unit.
constexpr double kLatency = 800;       // Of a load from memory.
constexpr double kLoneGroupSlowdown = 1.25;
constexpr double kKernelGap = 4000;     // Between two kernels on the device.
constexpr double kTwoLaunches = 19000;  // What the host needs for them, beyond one short kernel.

double products_per_clock(Kernel kernel, DataType dtype) {
  if (!uses_tensor_cores(kernel)) return 100;
  return (kernel == Kernel::Wgmma ? 3400.0 : 2200.0) / element_bytes(dtype);
}

double parts(const abi::Schedule& schedule) { return 1.0 * schedule.steps / schedule.share; }

}  // namespace

CostModel::CostModel(const Launch& launch, const Tiling& tiling, const Shape& shape, DataType dtype,
                     std::uint32_t compute_units)
    : units_(compute_units),
      resident_(std::max(launch.resident, 1U)),
      can_meet_(uses_ptx(launch) && shape.n % 4 == 0) {
  const double rows = std::min(tiling.rows, shape.m);
  const double columns = std::min(tiling.columns, shape.n);
  const double products = 1.0 * tiling.rows * tiling.columns * tiling.depth;
  const double bytes = (rows + columns) * tiling.depth * element_bytes(dtype);
  // Products that keep the tensor cores busy find more of their operands nearby.
  const bool is_busy = uses_tensor_cores(launch.kernel) && rows >= 64 && columns >= 64;
  const double copying = bytes / (kBytesPerClock * (is_busy ? 1.5 : 1));
  sum_bytes_ = rows * columns * kSumBytes;
  shared_step_ = std::max(products / products_per_clock(launch.kernel, dtype), copying);
  lone_step_ = std::max(shared_step_ * (resident_ > 1 ? kLoneGroupSlowdown : 1),
                        kLatency / (tiling.stages - 1));
}

double CostModel::waves(std::uint64_t groups, std::uint32_t steps) const {
  const std::uint64_t per_unit = ceil_div(groups, units_);
  return steps * std::max(per_unit * shared_step_, ceil_div(per_unit, resident_) * lone_step_);
}

double CostModel::multiplying(const abi::Schedule& schedule) const {
  const std::uint32_t groups = schedule.groups - schedule.whole_tiles;
  const double restart = schedule.straddles * 3 * kLatency;
  const double traffic = (1 + schedule.straddles) * groups * sum_bytes_ / (units_ * kBytesPerClock);
  return waves(schedule.whole_tiles, schedule.steps) + waves(groups, schedule.share) + restart +
         traffic;
}

double CostModel::with_meeting(const abi::Schedule& schedule) const {
  return multiplying(schedule) + 3 * kLatency +
         parts(schedule) * (kLatency / 16 + sum_bytes_ / (1.5 * kBytesPerClock));
}

double CostModel::with_combining(const abi::Schedule& schedule) const {
  const double bytes = parts(schedule) * split_tiles(schedule) * sum_bytes_;
  const double adding = kLatency * parts(schedule) / 8 + bytes / (units_ * kBytesPerClock);
  return std::max(multiplying(schedule) + kKernelGap + adding, kTwoLaunches);
}

bool CostModel::should_meet(const abi::Schedule& schedule) const {
  return can_meet_ && split_tiles(schedule) != 0 && split_tiles(schedule) <= kMostMeetings &&
         with_meeting(schedule) < with_combining(schedule);
}

double CostModel::clocks(const abi::Schedule& schedule) const {
  if (split_tiles(schedule) == 0) return multiplying(schedule);
  return should_meet(schedule) ? with_meeting(schedule) : with_combining(schedule);
}

}  // namespace mlgo::gemm
