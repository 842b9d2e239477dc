#include "gemm/run/persistent.hpp"

#include <algorithm>
#include <deque>
#include <random>

#include "base/arithmetic.hpp"
#include "gemm/draws.hpp"
#include "gemm/fixture.hpp"
#include "gemm/offered.hpp"
#include "gemm/run/schedule.hpp"

namespace mlgo::testing {
namespace {

TEST(TensorMaps, NeedLinesAndMatricesAtMultiplesOf16Bytes) {
  const auto has_map = [](const gemm::View& view, std::uint32_t bytes) {
    return has_mappable_strides(view, view.operand, bytes);
  };
  gemm::View view{gemm::View::Layout::AlongK, {}, {0, 3, 24, 1}, {1, 1}};
  EXPECT_TRUE(has_map(view, 2));
  EXPECT_FALSE(has_map(view, 1));
  view.matrices.inner = 2;
  EXPECT_FALSE(has_map(view, 2));
  view = {gemm::View::Layout::AlongX, {}, {0, 0, 1, 32}, {1, 1}};
  EXPECT_TRUE(has_map(view, 2));
  EXPECT_TRUE(suits_tensor_maps(view, types::types_of(DataType::F16)));
  EXPECT_FALSE(suits_tensor_maps(view, types::types_of(DataType::QASYMM8)));
}

kernels::abi::Schedule balanced(const Shape& shape, std::uint32_t column_step = 16) {
  const Launch launch = parse_launch("kernel=tma, balance=1");
  return gemm::persistent_schedule_of(launch, {{4, 64, 1}, 128, 256, 64}, shape,
                                      types::types_of(DataType::F16), 132, column_step);
}

TEST(PersistentSchedule, NarrowsTilesToFillTheDeviceAndSplitsOnlyALongK) {
  EXPECT_EQ(balanced({8448, 8192, 4096}).tile_columns, 256U);
  const kernels::abi::Schedule narrowed = balanced({1536, 2112, 2048});
  EXPECT_EQ(narrowed.tile_columns, 192U);
  EXPECT_EQ(narrowed.whole_tiles, 132U);
  EXPECT_GT(gemm::split_tiles(balanced({128, 256, 100'000})), 0U);
}

TEST(PersistentSchedule, KeepsGroupsAtTheSameKOnOperandsBeyondTheCache) {
  EXPECT_EQ(balanced({700, 3584, 18944}).straddles, 0U);
}

TEST(PersistentSchedule, LaysNeighbouringTilesInASquareUnlessBIsBeyondTheCache) {
  const auto band_of = [](std::uint32_t rows, std::uint32_t columns, std::uint32_t n) {
    return gemm::persistent_schedule_of(parse_launch("kernel=tma"), {{4, 64, 1}, rows, columns, 64},
                                        {4096, n, 4096}, types::types_of(DataType::F16), 132, 16)
        .band_rows;
  };
  EXPECT_EQ(band_of(64, 256, 1024), 8U);
  EXPECT_EQ(band_of(128, 128, 1024), 4U);
  EXPECT_EQ(band_of(256, 64, 1024), 2U);
  EXPECT_EQ(band_of(128, 128, 16384), 8U);
}

TEST(PersistentSchedule, CoversTheProductWithAWidthThatTheKernelHas) {
  std::mt19937 random(1);
  const auto up_to = [&](std::uint32_t most) { return std::uint32_t(1 + random() % most); };
  for (int i = 0; i < 300; ++i) {
    const Shape shape{up_to(9000), up_to(9000), up_to(9000), up_to(3)};
    const kernels::abi::Schedule schedule = balanced(shape);
    ASSERT_EQ(schedule.tile_columns % 16, 0U);
    ASSERT_EQ(balanced(shape, 64).tile_columns % 64, 0U);
    ASSERT_LE(schedule.tile_columns, 256U);
    ASSERT_EQ(schedule.tiles_n, ceil_div(shape.n, schedule.tile_columns));
    ASSERT_EQ(schedule.edge_tiles, 0U);
    ASSERT_GE((schedule.groups - schedule.whole_tiles) * schedule.share,
              gemm::split_tiles(schedule) * ceil_div(shape.k, 64));
  }
}

class Persistent : public Watched, public ::testing::WithParamInterface<const char*> {};

// The property test's small, odd cases seldom give a persistent group more than one tile.
TEST_P(Persistent, GroupsTakeManyTiles) {
  const DataType dtype = parse_data_type(GetParam());
  const kernels::Target target{shared_.device(), types::types_of(dtype)};
  if (const auto reason = kernels::why_unsupported(Kernel::Tma, target)) GTEST_SKIP() << *reason;
  spy_.pretend(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{3});
  const Runtime runtime = new_runtime();
  const std::vector<Choice> choices = offered_by(Kernel::Tma, target);
  Draws draws(setting("MLGO_TEST_SEED", 1) * 1000 + unsigned(dtype));
  int persistent_runs = 0;
  for (std::size_t at = unsigned(dtype) % 3; at < choices.size(); at += 3) {
    Choice choice = choices[at];
    SCOPED_TRACE(to_string(choice.config) + " " + to_string(choice.launch));
    Problem storage = draws.storage(dtype);
    const bool is_integer = target.types.is_integer();
    if (is_integer) {
      storage.order = Order::RowMajor;
      storage.a.transposed = false;
      storage.b.transposed = true;
    }
    for (unsigned run = 0; run < setting("MLGO_TEST_CASES", 8); ++run) {
      choice.launch.balance = !draws.one_in(3);
      choice.launch.split_k = choice.launch.balance ? 0 : 3;
      Case tried = draws.sized(storage, 400, 16);
      // Only A and B have to be aligned.
      if (storage.order == Order::RowMajor && storage.b.transposed && draws.one_in(3))
        tried.problem.n -= 3;
      Trial trial(runtime, tried);
      trial.run(choice, !draws.one_in(is_integer ? 8 : 2));
      ASSERT_TRUE(trial.is_right());
      const std::vector<std::string> launched = launched_kernels();
      // The first run launches the probe too.
      if (run != 0) persistent_runs += std::count(launched.begin(), launched.end(), "tma");
    }
  }
  EXPECT_GE(persistent_runs, 8);
}

TEST_P(Persistent, OddLinesAreRealignedForIt) {
  const DataType dtype = parse_data_type(GetParam());
  const kernels::Target target{shared_.device(), types::types_of(dtype)};
  if (const auto reason = kernels::why_unsupported(Kernel::Tma, target)) GTEST_SKIP() << *reason;
  spy_.pretend(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{1});
  Trial trial(new_runtime(), {{2000, 40, 27, 1, dtype}});
  trial.run(offered_by(Kernel::Tma, target).front(), true);
  EXPECT_TRUE(trial.is_right());
  EXPECT_EQ(launched_kernels().back(), "tma");
}

class PlansMaps : public Watched {
 protected:
  void SetUp() override {
    const kernels::Target target{shared_.device(), types::types_of(DataType::F16)};
    if (const auto reason = kernels::why_unsupported(Kernel::Tma, target)) GTEST_SKIP() << *reason;
    choice_ = offered_by(Kernel::Tma, target).front();
  }

  Choice choice_;
};

TEST_F(PlansMaps, ServeAnyBuffersUntilOtherPlansTakeTheirPlace) {
  const Runtime runtime = new_runtime();
  const Problem problem{40, 72, 64, 1, DataType::F16};
  const Plan plan = runtime.plan(problem, choice_);
  const auto writes_maps = [&] {
    const Trial trial(runtime, {problem});
    spy_.take_launches();
    plan.run(runtime.queue(), trial.operands);
    const std::vector<std::string> launched = launched_kernels();
    EXPECT_EQ(launched.back(), "tma");
    EXPECT_TRUE(trial.is_right());
    return std::count(launched.begin(), launched.end(), "describe") != 0;
  };
  EXPECT_TRUE(writes_maps());
  EXPECT_FALSE(writes_maps());

  // Every place is written twice, for other sizes, with no wait between the runs.
  std::deque<Trial> others;
  std::vector<Plan> plans;
  for (std::size_t i = 0; i < 2 * kernels::abi::MAPPED_PLANS; ++i) {
    const Problem other{1 + i % 7, 8 + i % 5 * 8, 8 + i % 3 * 8, 1, DataType::F16};
    others.emplace_back(runtime, Case{other});
    plans.push_back(runtime.plan(other, choice_));
  }
  for (std::size_t i = 0; i < plans.size(); ++i) plans[i].run(runtime.queue(), others[i].operands);
  for (const Trial& trial : others) ASSERT_TRUE(trial.is_right());
  EXPECT_TRUE(writes_maps());
}

// Else an event that failed would leave them unwritten for all later runs.
TEST_F(PlansMaps, AreWrittenWithoutWaitingForTheCallersEvents) {
  const Runtime runtime = new_runtime();
  const Problem problem{40, 72, 64, 1, DataType::F16};
  const Plan plan = runtime.plan(problem, choice_);
  const Trial trial(runtime, {problem});
  cl::UserEvent gate(cl::Context(runtime.context(), true));
  spy_.take_launches();
  plan.run(runtime.queue(), trial.operands, {&gate(), 1});
  const std::vector<Enqueued> launches = spy_.take_launches();
  gate.setStatus(CL_COMPLETE);
  ASSERT_GE(launches.size(), 2U);
  EXPECT_EQ(launches[0].kernel, "describe");
  EXPECT_TRUE(launches[0].waits.empty());
  EXPECT_EQ(launches[1].waits, std::vector{gate()});
  EXPECT_TRUE(trial.is_right());
}

TEST_F(PlansMaps, AreNotUsedForARowThatABatchRepeats) {
  Problem problem{1, 72, 64, 20, DataType::F16};
  problem.a.batch_stride = problem.b.batch_stride = 0;
  Trial trial(new_runtime(), {problem});
  trial.run(choice_);
  EXPECT_TRUE(trial.is_right());
  EXPECT_EQ(launched_kernels().back(), "tensor");
}

INSTANTIATE_TEST_SUITE_P(Kernels, Persistent,
                         ::testing::Values("f16", "bf16", "qasymm8", "qasymm8_signed",
                                           "qasymm8_qasymm8_signed"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace mlgo::testing
