#include "gemm/run/persistent_cost.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "gemm/run/schedule.hpp"

namespace mlgo::gemm {

double persistent_clocks(const abi::Schedule& schedule, const Launch& launch, const Shape& shape,
                         const Types& types, std::uint32_t compute_units) {
  const double rows = std::min(shape.m, schedule.tile_rows);
  const double columns = schedule.tile_columns;
  const double computing = schedule.tile_rows * columns * 64 / 1700;
  const double copying = (rows + columns) * kernels::kLineBytes / 60;
  const double step = std::max(computing, copying) + 0.15 * std::min(computing, copying);
  const double output = 300 + rows * columns * types.c->bytes / 40;
  const double waves = ceil_div(schedule.whole_tiles, compute_units);
  const double tile = schedule.steps * step;
  double clocks = launch.resident > 1 ? waves * std::max(tile, (tile + output) / 2) + output
                                      : waves * (tile + output);
  if (split_tiles(schedule) == 0) return clocks;
  const double parts = ceil_div(schedule.steps, schedule.share) + schedule.straddles;
  const double moving = 800 + rows * columns * kSumBytes / 45;
  return clocks + schedule.share * step + 900 + parts * moving + (launch.resident > 1 ? 0 : output);
}

}  // namespace mlgo::gemm
