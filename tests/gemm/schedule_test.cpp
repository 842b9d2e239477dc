#include "gemm/run/schedule.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <random>
#include <set>
#include <tuple>
#include <vector>

#include "base/arithmetic.hpp"

// The kernels' own text, which is also C++.
namespace device {
using mlgo::kernels::abi::uint;
using mlgo::kernels::abi::ulong;
using std::clamp;
using std::min;
uint clz(uint bits) { return bits == 0 ? 32 : clz(bits / 2) - 1; }
#pragma push_macro("MIN")
#pragma push_macro("MAX")
#undef MIN
#undef MAX
#define global
#include "common/schedule.cl"
#undef global
#pragma pop_macro("MIN")
#pragma pop_macro("MAX")
}  // namespace device

namespace mlgo::gemm {
namespace {

device::Schedule on_device(const abi::Schedule& schedule) {
  device::Schedule copy{};
  std::memcpy(&copy, &schedule, sizeof copy);
  return copy;
}

void expect_tiles_to_cover_c(const abi::Schedule& schedule, const Shape& shape) {
  std::set<std::tuple<unsigned, unsigned, unsigned>> corners;
  for (unsigned tile = 0; tile < schedule.tiles; ++tile) {
    const auto [levels, row, column] = device::tile_origin(on_device(schedule), tile);
    const unsigned batch = levels.outer * schedule.inner_batch + levels.inner;
    ASSERT_TRUE(batch < shape.b && row < shape.m && column < shape.n);
    ASSERT_TRUE(row % schedule.tile_rows == 0 && column % schedule.tile_columns == 0);
    corners.insert({batch, row, column});
  }
  ASSERT_EQ(corners.size(), schedule.tiles);
  ASSERT_EQ(schedule.tiles, ceil_div(shape.m, schedule.tile_rows) *
                                ceil_div(shape.n, schedule.tile_columns) * shape.b);
}

void expect_each_step_once(const abi::Schedule& schedule, std::uint64_t steps_in_k) {
  const std::uint64_t tile_size = std::uint64_t{schedule.tile_rows} * schedule.tile_columns;
  std::vector<unsigned> reached(schedule.tiles);
  std::map<unsigned, std::vector<std::size_t>> slots_of;
  std::set<std::size_t> slots;
  for (unsigned group = 0; group < schedule.groups; ++group) {
    device::Segment segment = device::first_segment(on_device(schedule), group);
    do {
      ASSERT_LT(segment.tile, schedule.tiles);
      ASSERT_LT(segment.first_step, steps_in_k);
      ASSERT_EQ(segment.first_step, reached[segment.tile]);
      reached[segment.tile] += segment.steps;
      if (group >= schedule.whole_tiles) {
        const std::size_t slot = device::slot_offset(on_device(schedule), group, segment.tile);
        ASSERT_TRUE(slots.insert(slot).second);
        ASSERT_LE(slot + tile_size, partial_sums(schedule));
        slots_of[segment.tile].push_back(slot);
      }
      segment = device::next_segment(segment);
    } while (segment.steps > 0);
  }
  ASSERT_GE(*std::min_element(reached.begin(), reached.end()), steps_in_k);
  ASSERT_EQ(slots_of.size(), split_tiles(schedule));
  for (const auto& [tile, written] : slots_of) {
    const device::Parts parts = device::parts_of(on_device(schedule), tile);
    ASSERT_EQ(parts.count, written.size());
    for (unsigned i = 0; i < parts.count; ++i) ASSERT_EQ(parts.offset + i * tile_size, written[i]);
  }
}

TEST(Schedule, DividesEveryNumberOf31BitsExactly) {
  constexpr std::uint32_t kMost = (1U << 31) - 1;
  std::mt19937 random(1);
  abi::Schedule schedule{};
  schedule.tiles_m = schedule.tiles_n = schedule.steps = schedule.share = schedule.band_rows = 1;
  for (int draw = 0; draw < 3000; ++draw) {
    const std::uint32_t power = 1U << random() % 31;
    const std::uint32_t value = power + (draw % 3 == 0 ? draw % 2 : random() % power);
    const std::uint32_t reciprocal = for_launch(schedule, value).by_inner_batch;
    // An error shows first beside the largest multiple.
    const std::uint32_t multiple = kMost / value * value;
    for (const std::uint32_t number : {0U, value - 1, value, multiple - 1, multiple, kMost}) {
      ASSERT_EQ(device::divided(number, value, reciprocal), number / value)
          << number << " / " << value;
    }
  }
}

TEST(Schedule, CoversEveryStepOfEveryTileOnce) {
  std::mt19937 random(1);
  const auto among = [&](std::initializer_list<std::uint32_t> values) {
    return values.begin()[random() % values.size()];
  };
  const auto up_to = [&](std::uint32_t most) -> std::uint32_t { return 1 + random() % most; };
  Device device;
  device.max_work_group_size = 1024;
  int straddling = 0;
  int reducing = 0;
  int partly_split = 0;
  int edged = 0;
  for (int draw = 0; draw < 3000; ++draw) {
    Choice choice{{GemmType::Native, among({4, 8}), among({4, 8, 16}), among({4, 16, 64})}, {}};
    Launch& launch = choice.launch;
    launch.kernel = static_cast<Kernel>(random() % 6);
    if (launch.kernel != Kernel::Block && launch.kernel != Kernel::Cached) {
      launch.lws = {among({8, 16}), launch.kernel == Kernel::Gemv ? 1 : among({8, 32}), 1};
      launch.balance = random() % 3 != 0;
      launch.split_k = launch.balance ? 0 : among({0, 2, 3, 7, 64});
      launch.resident = among({0, 1, 2, 4});
      launch.async = random() % 2 == 0;
    }
    Shape shape{up_to(among({16, 200, 1200})), up_to(among({100, 1500})),
                up_to(among({30, 1000, 20000})), among({1, 1, 1, 3})};
    // Just above a whole number of tiles, as edge tiles need.
    for (std::uint32_t* size : {&shape.m, &shape.n}) {
      if (random() % 3 == 0) *size = among({256, 512, 1024}) + up_to(4) - 1;
    }
    const std::uint32_t units = among({1, 2, 7, 16, 20, 64, 108, 132});
    SCOPED_TRACE(::testing::Message() << "draw " << draw);

    const Tiling tiling =
        kernels::tiling_of(choice, {device, types::types_of(DataType::F16)}, shape.m);
    abi::Schedule schedule =
        schedule_of(choice, tiling, shape, types::types_of(DataType::F16), units);
    schedule.band_rows >>= draw % 3;  // As low as a persistent kernel's.
    schedule = for_launch(schedule, among({1, shape.b}));
    ASSERT_NO_FATAL_FAILURE(expect_tiles_to_cover_c(schedule, shape));
    ASSERT_NO_FATAL_FAILURE(expect_each_step_once(schedule, ceil_div(shape.k, tiling.depth)));
    ASSERT_TRUE(schedule.tile_rows <= tiling.rows && schedule.tile_columns <= tiling.columns);
    ASSERT_FALSE(launch.kernel == Kernel::Gemv && schedule.straddles);
    ASSERT_FALSE(schedule.reduces && split_tiles(schedule) > kernels::abi::MOST_REDUCED_TILES);
    straddling += schedule.straddles != 0;
    reducing += schedule.reduces != 0;
    partly_split += schedule.whole_tiles != 0 && split_tiles(schedule) != 0;
    edged += schedule.edge_tiles != 0;
  }
  EXPECT_GT(std::min({straddling, reducing, partly_split, edged}), 20);
}

}  // namespace
}  // namespace mlgo::gemm
