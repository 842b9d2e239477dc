#include <gmock/gmock.h>

#include "tuning/fake_device.hpp"

namespace mlgo::tuning {
namespace {

using ::testing::HasSubstr;

class TrialRunnerTest : public ::testing::Test {
 protected:
  Outcome verify(Habit habit) { return runner.verify({fake_choice(habit)}); }

  Outcome measure(const Choice& choice, double best_us = 0, double expected_us = 0) {
    return runner.measure({choice, RhsUse::Changing, {{64, 32, 16}}, best_us, expected_us});
  }

  FakeDevice device;
  TrialRunner runner{device, device, 200};
};

TEST_F(TrialRunnerTest, CatchesACandidateThatIsRightOnTheTunedShapeAlone) {
  EXPECT_EQ(measure(fake_choice(kSkipsRaggedColumns)).status, Status::Ok);
  const Outcome outcome = verify(kSkipsRaggedColumns);
  EXPECT_EQ(outcome.status, Status::Wrong);
  EXPECT_THAT(outcome.reason, HasSubstr("on 131x67x37, C[0][0][64] is"));
}

TEST_F(TrialRunnerTest, TellsEachKindOfFaultApart) {
  EXPECT_EQ(verify(kSound).status, Status::Ok);
  EXPECT_EQ(verify(kDropsATerm).status, Status::Wrong);
  EXPECT_THAT(verify(kWritesPastTheEnd).reason, HasSubstr("past the end of C"));
  EXPECT_EQ(verify(kDoesNotBuild).status, Status::Unbuildable);
  EXPECT_EQ(measure(fake_choice(kWrongOn64)).status, Status::Wrong);
  EXPECT_EQ(measure(fake_choice(kRefuses64)).status, Status::Refused);
  EXPECT_EQ(measure(fake_choice(kLacksMemoryOn64)).status, Status::Refused);
}

TEST_F(TrialRunnerTest, AnEarlierCandidatesResultDoesNotPassForTheNextOnes) {
  ASSERT_EQ(measure(fake_choice(kSound)).status, Status::Ok);
  EXPECT_EQ(measure(fake_choice(kWritesNothing)).status, Status::Wrong);
}

TEST_F(TrialRunnerTest, AShortBatchGivesTheTimeOfALongOne) {
  for (const std::uint32_t time_us : {5, 50, 5000}) {
    EXPECT_NEAR(measure(fake_choice(kSound, time_us)).time_us, time_us, 1e-3);
  }
}

TEST_F(TrialRunnerTest, TheLeastOfManyBatchesIsNearTheTimeOfALongOne) {
  for (const std::uint32_t time_us : {5, 50, 5000}) {
    Trial trial{fake_choice(kSound, time_us), RhsUse::Changing, {{64, 8, 8}}};
    trial.takes_least = true;
    device.next_delay_us = 1e5;
    EXPECT_NEAR(runner.measure(trial).time_us / time_us, 1.04, 0.04);
  }
}

TEST_F(TrialRunnerTest, RunsAFarSlowerCandidateOnce) {
  measure(fake_choice(kSound, 5000));
  device.calls = 0;
  const Outcome outcome = measure(fake_choice(kSound, 5000), 1000, 4000);
  EXPECT_TRUE(outcome.rough);
  EXPECT_NEAR(outcome.time_us, 5000, 1e-3);
  EXPECT_EQ(device.calls, 1U);
}

TEST_F(TrialRunnerTest, DoesNotCountADriversCompiling) {
  measure(fake_choice(kSound, 900));
  device.next_delay_us = 500'000;
  EXPECT_NEAR(measure(fake_choice(kSound, 900), 1000, 1000).time_us, 900, 1e-3);
}

TEST(Reference, SamplesReachTheLastElementAndManyColumns) {
  for (const Shape shape : {Shape{4096, 4096, 1}, Shape{1, 50'257, 1}, Shape{100, 64, 1, 12}}) {
    const Lattice lattice = Reference({shape}, 64).lattice();
    std::set<std::size_t> columns;
    for (std::size_t i = 0; i < lattice.count; ++i) columns.insert(lattice.index(i) % shape.n);
    EXPECT_EQ(columns.size(), 64U);
    EXPECT_EQ(lattice.index(lattice.count - 1), Workload{shape}.elements(Operand::C) - 1);
  }
}

TEST(Workload, DecodeShapesRotateThroughMoreThanTheCache) {
  Device gpu;
  gpu.is_gpu = true;
  gpu.global_memory_bytes = gpu.max_buffer_bytes = std::uint64_t{16} << 30;
  for (const RhsUse rhs : {RhsUse::Constant, RhsUse::Changing}) {
    EXPECT_GT(with_rotation({{16, 768, 768}}, gpu, rhs).bytes(Operand::B), 128U << 20);
    EXPECT_EQ(with_rotation({{17, 768, 768}}, gpu, rhs).rhs_copies, 1U);
  }
  EXPECT_THAT(too_large_for(gpu, {{1U << 30, 1U << 30, 1U << 30, 1U << 30}}).value(),
              HasSubstr("the device's limit is 16384 MiB"));
}

}  // namespace
}  // namespace mlgo::tuning
