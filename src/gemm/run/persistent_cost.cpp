#include "gemm/run/persistent_cost.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "gemm/run/schedule.hpp"

namespace mlgo::gemm {
namespace {

// Clocks, fitted to 2,300 timed schedules on an H200, and checked on 7,300 on an H100.
constexpr double kLineProductsPerClock = 32;  // Of one line of A with one of B.
constexpr double kLineBytesPerClock = 76;
constexpr double kStepClocks = 40;
constexpr double kShareNotOverlapped = 0.28;  // Of copying or computing, whichever is shorter.
// The compute units share power and the L2 cache, so a step takes only this share on one alone.
constexpr double kLoneStep = 0.6;
constexpr double kOutputClocks = 2200;
constexpr double kOutputBytesPerClock = 30;
constexpr double kSplitClocks = 4500;
constexpr double kPartClocks = 640;
constexpr double kPartBytesPerClock = 39;
// Groups whose shares cross tiles are each at another k. Operands that do not stay in the L2 cache
// then come from memory once for every tile, which took this much longer in the median.
constexpr double kOutOfStep = 1.6;

}  // namespace

double persistent_clocks(const abi::Schedule& schedule, const Launch& launch, const Shape& shape,
                         const Types& types, std::uint32_t compute_units) {
  const double rows = std::min(shape.m, schedule.tile_rows);
  const double columns = schedule.tile_columns;
  const double computing = schedule.tile_rows * columns / kLineProductsPerClock;
  const double copying = (rows + columns) * kernels::kLineBytes / kLineBytesPerClock;
  const double step = kStepClocks + std::max(computing, copying) +
                      kShareNotOverlapped * std::min(computing, copying);
  const auto waves_of = [&](std::uint32_t groups) {
    return static_cast<double>(ceil_div(groups, compute_units));
  };
  const auto multiplying = [&](std::uint32_t groups, std::uint32_t steps) {
    return steps * step * (kLoneStep * waves_of(groups) + (1 - kLoneStep) * groups / compute_units);
  };

  const double output = kOutputClocks + rows * columns * types.c->bytes / kOutputBytesPerClock;
  const double products = multiplying(schedule.whole_tiles, schedule.steps);
  const double in_series = products + waves_of(schedule.whole_tiles) * output;
  const bool takes_turns = launch.resident > 1;
  const double whole = takes_turns ? std::max(products, in_series / 2) + output : in_series;
  if (split_tiles(schedule) == 0) return whole;
  const auto parts =
      static_cast<double>(ceil_div(schedule.steps, schedule.share) + schedule.straddles);
  const double bytes = (1.0 * shape.m + shape.n) * shape.k * shape.b * types.b->bytes;
  const double slowdown = schedule.straddles != 0 && bytes > kCachedBytes ? kOutOfStep : 1;
  return whole + slowdown * multiplying(schedule.groups - schedule.whole_tiles, schedule.share) +
         kSplitClocks + parts * (kPartClocks + rows * columns * kSumBytes / kPartBytesPerClock) +
         (takes_turns ? 0 : output);
}

}  // namespace mlgo::gemm
