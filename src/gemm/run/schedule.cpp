#include "gemm/run/schedule.hpp"

#include <algorithm>
#include <string>

#include "base/arithmetic.hpp"
#include "gemm/run/cost_model.hpp"
#include "mlgo/error.hpp"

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

/// Sets the last row and column of tiles apart, where they are at most half full.
Schedule with_rim(Schedule schedule, const Shape& shape) {
  const auto is_thin = [](std::uint32_t size, std::uint32_t tile) {
    return size > tile && size % tile != 0 && size % tile <= tile / 2;
  };
  const std::uint32_t per_matrix = schedule.tiles_m * schedule.tiles_n;
  if (is_thin(shape.m, schedule.tile_rows)) --schedule.tiles_m;
  if (is_thin(shape.n, schedule.tile_columns)) {
    --schedule.tiles_n;
    schedule.rim_down = schedule.tiles_m;
  }
  schedule.rim_tiles = per_matrix - schedule.tiles_m * schedule.tiles_n;
  return schedule;
}

/// Splits the tiles of the last, partial wave or of the rim, if that gains more than it costs.
Schedule balance(const Schedule& whole, const Launch& launch, const Shape& shape,
                 const CostModel& model, std::uint32_t units) {
  const std::uint32_t resident = std::max(launch.resident, 1U);
  Schedule best = whole;
  const auto consider = [&](const Schedule& other) {
    if (split_tiles(other) != 0 && model.clocks(other) < model.clocks(best)) best = other;
  };
  const std::uint32_t tail = whole.tiles % (units * resident);
  if (tail == 0) return whole;
  const Schedule rimmed = with_rim(whole, shape);
  const std::uint32_t rim = rimmed.rim_tiles * shape.b;
  for (std::uint32_t quarters = 1; quarters <= 4 * resident; quarters += std::min(quarters, 4U)) {
    const std::uint64_t groups = ceil_div(std::uint64_t{units} * quarters, 4);
    consider(split_evenly(whole, tail, groups / tail));
    if (rim != 0) consider(split_evenly(rimmed, rim, groups / rim));
    if (launch.kernel != Kernel::Gemv) consider(stream(whole, tail, groups));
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

Schedule schedule_of(const Choice& choice, const Tiling& tiling, const Shape& shape, DataType dtype,
                     std::uint32_t compute_units) {
  const Launch& launch = choice.launch;
  Schedule schedule{0, tiling.rows, tiling.columns};
  if (launch.kernel == Kernel::Cached)
    fit_cache_tiles(schedule, choice.config, shape, compute_units);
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
  const CostModel model(launch, tiling, shape, dtype, compute_units);
  schedule = launch.balance ? balance(schedule, launch, shape, model, compute_units)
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
