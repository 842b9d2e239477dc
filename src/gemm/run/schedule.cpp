#include "gemm/run/schedule.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "base/arithmetic.hpp"
#include "gemm/run/cost_model.hpp"
#include "gemm/run/persistent_cost.hpp"
#include "mlgo/error.hpp"

namespace mlgo::gemm {
namespace {

using abi::Schedule;

constexpr std::uint64_t kMostCount = (std::uint64_t{1} << 31) - 1;
// With bands this high, groups that run at once share both operands in the L2 cache.
constexpr std::uint32_t kMostBandRows = 8;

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
Schedule with_edge_tiles(Schedule schedule, const Shape& shape) {
  const auto is_thin = [](std::uint32_t size, std::uint32_t tile) {
    return size > tile && size % tile != 0 && size % tile <= tile / 2;
  };
  const std::uint32_t per_matrix = schedule.tiles_m * schedule.tiles_n;
  if (is_thin(shape.m, schedule.tile_rows)) --schedule.tiles_m;
  if (is_thin(shape.n, schedule.tile_columns)) {
    --schedule.tiles_n;
    schedule.right_edge_tiles = schedule.tiles_m;
  }
  schedule.edge_tiles = per_matrix - schedule.tiles_m * schedule.tiles_n;
  return schedule;
}

/// Splits the tiles of the last, partial wave or the edge tiles, if that gains more than it costs.
Schedule balance(const Schedule& whole, const Launch& launch, const Shape& shape,
                 const CostModel& model, std::uint32_t units) {
  const std::uint32_t resident = std::max(launch.resident, 1U);
  Schedule best = whole;
  const auto consider = [&](const Schedule& other) {
    if (split_tiles(other) != 0 && model.clocks(other) < model.clocks(best)) best = other;
  };
  const std::uint32_t tail = whole.tiles % (units * resident);
  if (tail == 0) return whole;
  const Schedule edged = with_edge_tiles(whole, shape);
  const std::uint32_t edges = edged.edge_tiles * shape.b;
  for (std::uint32_t quarters = 1; quarters <= 4 * resident; quarters += std::min(quarters, 4U)) {
    const std::uint64_t groups = ceil_div(std::uint64_t{units} * quarters, 4);
    consider(split_evenly(whole, tail, groups / tail));
    if (edges != 0) consider(split_evenly(edged, edges, groups / edges));
    if (description_of(launch.kernel).facts.crosses_tiles) consider(stream(whole, tail, groups));
  }
  return best;
}

/// A group for each tile.
Schedule unsplit(kernels::TileSize tile, std::uint32_t depth, const Shape& shape) {
  Schedule schedule{0, tile.rows, tile.columns};
  schedule.tiles_m = ceil_div(shape.m, schedule.tile_rows);
  schedule.tiles_n = ceil_div(shape.n, schedule.tile_columns);
  const std::uint64_t tiles = times(std::uint64_t{schedule.tiles_m} * schedule.tiles_n, shape.b);
  // The order of tiles counts a whole band of them, even where there are fewer.
  if (std::max<std::uint64_t>(tiles, times(kMostBandRows, schedule.tiles_n)) > kMostCount) {
    throw Error(ErrorCode::Unsupported, "the product needs more work-groups than the limit of " +
                                            std::to_string(kMostCount));
  }
  schedule.band_rows = kMostBandRows;
  schedule.groups = schedule.whole_tiles = schedule.tiles = tiles;
  schedule.share = schedule.steps = std::max<std::uint32_t>(ceil_div(shape.k, depth), 1);
  return schedule;
}

/// Hopper gives about 16 neighbouring groups to one cluster of compute units, which reads a line
/// from L2 once for all that want it then. So those tiles should cover a square of C.
std::uint32_t persistent_band_rows(const Schedule& schedule, const Shape& shape,
                                   const Types& types) {
  // Each band reads the whole of B again.
  const bool b_is_cached = 1.0 * shape.n * shape.k * types.b->bytes <= kCachedBytes;
  if (!b_is_cached || schedule.tile_columns >= 2 * schedule.tile_rows) return kMostBandRows;
  return schedule.tile_rows >= 2 * schedule.tile_columns ? 2 : 4;
}

/// Its leading 32 bits, rounded up, which is exact for numbers of 31.
std::uint32_t reciprocal_of(std::uint32_t value) {
  std::uint32_t shift = 31;
  while (std::uint64_t{1} << (shift - 31) < value) ++shift;
  return ceil_div(std::uint64_t{1} << shift, value);
}

}  // namespace

Schedule schedule_of(const Choice& choice, const Tiling& tiling, const Shape& shape,
                     const Types& types, std::uint32_t compute_units) {
  const Launch& launch = choice.launch;
  Schedule schedule =
      unsplit(description_of(launch.kernel).tile_size(choice.config, tiling, shape, compute_units),
              tiling.depth, shape);
  const CostModel model(launch, tiling, shape, types, compute_units);
  schedule = launch.balance ? balance(schedule, launch, shape, model, compute_units)
                            : split_evenly(schedule, schedule.tiles, launch.split_k);
  schedule.reduces = model.should_reduce_in_kernel(schedule);
  return schedule;
}

Schedule schedule_of(const Choice& choice, const Tiling& tiling, const Shape& shape,
                     const Types& types, const Device& device) {
  const std::uint32_t units = device.compute_units;
  if (!choice.launch.balance || !device.is_gpu || device.compute_capability != 0) {
    return schedule_of(choice, tiling, shape, types, units);
  }
  Choice unbalanced = choice;
  unbalanced.launch.balance = false;
  const Schedule whole = schedule_of(unbalanced, tiling, shape, types, units);
  // K is split only where a compute unit would stand idle, and only into parts that do far more
  // products than they leave sums to add.
  constexpr std::uint32_t kLeastDepth = 256;
  if (whole.tiles >= units) return whole;
  const std::uint64_t room = std::uint64_t{units} * std::max(choice.launch.resident, 1U);
  return split_evenly(whole, whole.tiles,
                      std::min<std::uint64_t>(room / whole.tiles, shape.k / kLeastDepth));
}

Schedule persistent_schedule_of(const Launch& launch, const Tiling& tiling, const Shape& shape,
                                const Types& types, std::uint32_t compute_units,
                                std::uint32_t column_step) {
  const auto at_width = [&](std::uint32_t columns) {
    Schedule whole = unsplit({tiling.rows, columns}, tiling.depth, shape);
    whole.band_rows = persistent_band_rows(whole, shape, types);
    return whole;
  };
  if (!launch.balance) {
    const Schedule whole = at_width(tiling.columns);
    return split_evenly(whole, whole.tiles, launch.split_k);
  }
  constexpr std::uint32_t kMostParts = 8;
  std::vector<Schedule> options;
  for (std::uint32_t columns = tiling.columns; columns != 0;
       columns -= std::min(columns, column_step)) {
    const Schedule whole = at_width(columns);
    options.push_back(whole);
    const std::uint32_t tail = whole.tiles % compute_units;
    if (tail == 0) continue;
    for (std::uint32_t parts = 2; parts <= std::min(compute_units / tail, kMostParts); ++parts) {
      options.push_back(split_evenly(whole, tail, parts));
    }
    options.push_back(stream(whole, tail, compute_units));
  }
  std::vector<double> clocks;
  clocks.reserve(options.size());
  for (const Schedule& option : options) {
    clocks.push_back(persistent_clocks(option, launch, shape, types, compute_units));
  }
  return options[std::min_element(clocks.begin(), clocks.end()) - clocks.begin()];
}

Schedule for_launch(Schedule schedule, std::uint32_t inner_batch) {
  schedule.inner_batch = inner_batch;
  schedule.by_matrix_tiles = reciprocal_of(schedule.tiles_m * schedule.tiles_n);
  schedule.by_band_tiles = reciprocal_of(schedule.band_rows * schedule.tiles_n);
  schedule.by_band_rows = reciprocal_of(schedule.band_rows);
  schedule.by_last_band_rows = reciprocal_of((schedule.tiles_m - 1) % schedule.band_rows + 1);
  schedule.by_inner_batch = reciprocal_of(inner_batch);
  schedule.by_steps = reciprocal_of(schedule.steps);
  schedule.by_share = reciprocal_of(schedule.share);
  return schedule;
}

std::size_t groups_in_a_launch(const Schedule& schedule, const Tiling& tiling, const Shape& shape,
                               std::uint64_t most_flop, std::uint32_t compute_units) {
  if (most_flop == 0) return 0;
  const std::uint64_t depth =
      schedule.whole_tiles != 0 ? shape.k : std::uint64_t{schedule.share} * tiling.depth;
  // A tile that overhangs the matrix takes as long as a whole one.
  const std::uint64_t flop =
      times(2ULL * schedule.tile_rows * schedule.tile_columns, std::max<std::uint64_t>(depth, 1));
  const std::uint64_t groups =
      std::max<std::uint64_t>(most_flop / flop / compute_units, 1) * compute_units;
  return groups < schedule.groups ? groups : 0;
}

std::uint64_t partial_sums(const Schedule& schedule) {
  const std::uint64_t slots = std::uint64_t{schedule.groups} - schedule.whole_tiles +
                              std::uint64_t{schedule.straddles} * split_tiles(schedule);
  return slots * schedule.tile_rows * schedule.tile_columns;
}

}  // namespace mlgo::gemm
