#include "gemm/schedule.hpp"

#include <algorithm>
#include <string>

#include "gemm/arithmetic.hpp"
#include "mlgo/error.hpp"
#include "opencl/environment.hpp"

namespace mlgo::gemm {
namespace {

using abi::Schedule;

constexpr std::uint64_t kMostCount = (std::uint64_t{1} << 31) - 1;

/// Gives each of the last `tail` tiles to `parts` groups.
Schedule split_evenly(Schedule schedule, std::uint32_t tail, std::uint64_t parts) {
  const std::uint32_t share = ceil_div(schedule.steps, std::max<std::uint64_t>(parts, 1));
  if (share >= schedule.steps) return schedule;
  parts = ceil_div(schedule.steps, share);
  if (tail * parts * share + schedule.tiles > kMostCount) return schedule;
  schedule.whole_tiles = schedule.tiles - tail;
  schedule.share = share;
  schedule.steps = share * parts;
  schedule.groups = schedule.whole_tiles + tail * parts;
  return schedule;
}

/// Gives the last `tail` tiles' steps to `groups` groups, across the borders between tiles.
Schedule stream(Schedule schedule, std::uint32_t tail, std::uint64_t groups) {
  const std::uint64_t steps = std::uint64_t{tail} * schedule.steps;
  const std::uint64_t share = ceil_div(steps, groups);
  if (share >= schedule.steps || steps + schedule.tiles > kMostCount) return schedule;
  schedule.whole_tiles = schedule.tiles - tail;
  schedule.share = share;
  schedule.straddles = schedule.steps % share != 0 ? 1 : 0;
  schedule.groups = schedule.whole_tiles + ceil_div(steps, share);
  return schedule;
}

/// Rough clock counts for a discrete GPU. They only rank the schedules of one kernel; whether
/// that kernel should balance at all is measured, and learnt.
class CostModel {
 public:
  CostModel(const Launch& launch, const Tiling& tiling, std::uint32_t units, std::uint32_t rows)
      : units_(units),
        resident_(std::max(launch.resident, 1U)),
        can_meet_(launch.async),
        sum_bytes_(4.0 * std::min(tiling.rows, rows) * tiling.columns) {
    const double products = 1.0 * tiling.rows * tiling.columns * tiling.depth;
    const double bytes = 4.0 * (tiling.rows + tiling.columns) * tiling.depth;
    shared_step_ = std::max(products / kProductsPerClock, bytes / kBytesPerClock);
    const double alone = resident_ > 1 ? kLoneGroupSlowdown : 1;
    lone_step_ = std::max(shared_step_ * alone, kLatency / (tiling.stages - 1));
  }

  double clocks(const Schedule& schedule) const {
    const double whole = waves(schedule.whole_tiles, schedule.steps);
    if (split_tiles(schedule) == 0) return whole;
    const std::uint32_t groups = schedule.groups - schedule.whole_tiles;
    const double restart = schedule.straddles * 3 * kLatency;
    const double traffic = 2 * groups * sum_bytes_ / (units_ * kBytesPerClock);
    const double adding = should_meet(schedule) ? meeting(schedule) : combining(schedule);
    return whole + waves(groups, schedule.share) + restart + traffic + adding;
  }

  bool should_meet(const Schedule& schedule) const {
    if (opencl::environment("MLGO_EXPERIMENT").find("NOMEET") != std::string::npos) return false;
    return can_meet_ && split_tiles(schedule) != 0 && split_tiles(schedule) <= kMostMeetings &&
           meeting(schedule) < combining(schedule);
  }

 private:
  static constexpr double kProductsPerClock = 100;
  static constexpr double kBytesPerClock = 24;
  static constexpr double kLoneGroupSlowdown = 1.25;
  static constexpr double kLatency = 800;
  static constexpr double kLaunch = 4500;

  static double parts(const Schedule& schedule) { return 1.0 * schedule.steps / schedule.share; }
  static double combining(const Schedule& schedule) {
    return kLaunch + kLatency * parts(schedule) / 8;
  }
  double meeting(const Schedule& schedule) const {
    return 2 * kLatency + parts(schedule) * (kLatency / 16 + sum_bytes_ / (2 * kBytesPerClock));
  }

  double waves(std::uint64_t groups, std::uint32_t steps) const {
    const std::uint64_t per_unit = ceil_div(groups, units_);
    return steps * std::max(per_unit * shared_step_, ceil_div(per_unit, resident_) * lone_step_);
  }

  std::uint32_t units_;
  std::uint32_t resident_;
  bool can_meet_;
  double sum_bytes_;  ///< Of one part of a tile.
  double shared_step_;
  double lone_step_;
};

/// Splits the tiles of the last, partial wave, if that gains more than it costs.
Schedule balance(const Schedule& whole, const Launch& launch, const CostModel& model,
                 std::uint32_t units) {
  const std::uint32_t resident = std::max(launch.resident, 1U);
  Schedule best = whole;
  const auto consider = [&](const Schedule& other) {
    if (model.clocks(other) < model.clocks(best)) best = other;
  };
  const std::uint32_t tail = whole.tiles % (units * resident);
  if (tail == 0) return whole;
  for (std::uint32_t quarters = 1; quarters <= 4 * resident; quarters += std::min(quarters, 4U)) {
    const std::uint64_t groups = ceil_div(std::uint64_t{units} * quarters, 4);
    consider(split_evenly(whole, tail, groups / tail));
    if (launch.kernel == Kernel::Tiled) consider(stream(whole, tail, groups));
  }
  return best;
}

/// Evens out a CPU's tiles, and makes enough of them to give each core the same work.
void fit_cache_tiles(Schedule& schedule, const Config& config, const Shape& shape,
                     std::uint32_t cores) {
  // Below this many products, waking another core takes longer than it saves.
  constexpr double kWorthACore = 1 << 17;
  const double products = 1.0 * std::max(shape.m, 8U) * shape.n * shape.k * shape.b;
  cores = static_cast<std::uint32_t>(std::clamp(products / kWorthACore, 1.0, 1.0 * cores));

  std::uint64_t down = ceil_div(shape.m, schedule.tile_rows);
  std::uint64_t across = ceil_div(shape.n, schedule.tile_columns);
  for (;;) {
    schedule.tile_rows = round_up(ceil_div(shape.m, down), config.m0);
    schedule.tile_columns = round_up(ceil_div(shape.n, across), config.n0);
    const std::uint64_t tiles = times(
        ceil_div(shape.m, schedule.tile_rows) * ceil_div(shape.n, schedule.tile_columns), shape.b);
    const bool can_narrow = schedule.tile_columns > config.n0;
    const bool can_shorten = schedule.tile_rows > config.m0;
    if (tiles % cores == 0 || tiles >= 8ULL * cores || !(can_narrow || can_shorten)) return;
    // Tiles that share columns each copy them, so narrowing is the cheaper cut.
    ++(can_narrow && (!can_shorten || 2 * schedule.tile_columns >= schedule.tile_rows) ? across
                                                                                       : down);
  }
}

}  // namespace

Schedule schedule_of(const Choice& choice, const Tiling& tiling, const Shape& shape,
                     std::uint32_t compute_units) {
  const Launch& launch = choice.launch;
  Schedule schedule{0, tiling.rows, tiling.columns};
  if (launch.kernel == Kernel::Cached) fit_cache_tiles(schedule, choice.config, shape, compute_units);
  schedule.tiles_m = ceil_div(shape.m, schedule.tile_rows);
  schedule.tiles_n = ceil_div(shape.n, schedule.tile_columns);
  const std::uint64_t tiles = times(std::uint64_t{schedule.tiles_m} * schedule.tiles_n, shape.b);
  // The order of tiles counts up to eight rows of them, even where there are fewer.
  if (std::max<std::uint64_t>(tiles, 8ULL * schedule.tiles_n) > kMostCount) {
    throw Error(ErrorCode::Unsupported, "the product needs more work-groups than the limit of " +
                                            std::to_string(kMostCount));
  }
  schedule.groups = schedule.whole_tiles = schedule.tiles = tiles;
  schedule.share = schedule.steps = std::max<std::uint32_t>(ceil_div(shape.k, tiling.depth), 1);
  const CostModel model(launch, tiling, compute_units, shape.m);
  schedule = launch.balance ? balance(schedule, launch, model, compute_units)
                            : split_evenly(schedule, schedule.tiles, launch.split_k);
  schedule.meets = model.should_meet(schedule);
  return schedule;
}

std::uint64_t partial_sums(const Schedule& schedule) {
  const std::uint64_t slots = std::uint64_t{schedule.groups} - schedule.whole_tiles +
                              std::uint64_t{schedule.straddles} * split_tiles(schedule);
  return slots * schedule.tile_rows * schedule.tile_columns;
}

}  // namespace mlgo::gemm
