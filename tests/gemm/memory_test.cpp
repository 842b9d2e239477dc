#include "gemm/fixture.hpp"

namespace mlgo::testing {
namespace {

class Weights : public Watched {
 protected:
  /// Trials with one seed have the same B whatever their M. This one's is freed on return.
  static PackedRhs packed_by(const Runtime& runtime, const Problem& problem = kSmall) {
    const Trial original(runtime, {problem});
    return runtime.pack(runtime.queue(), problem, original.operands.b);
  }
};

TEST_F(Weights, OneCopyServesEveryM) {
  const Runtime runtime = new_runtime(file_with(kSplitLeaf, kPanelsLeaf));
  const PackedRhs weights = packed_by(runtime, {0, 2, 9});
  EXPECT_EQ(weights.layout(), "panels8");
  EXPECT_EQ(weights.bytes(), 8 * 16 * sizeof(float));
  const cl_mem copy = spy_.take_launches().at(0).buffers.at(1);

  constexpr std::size_t kMost = 2048;

  Trial whole(runtime, {{kMost, 2, 9}});
  whole.operands.packed_b = &weights;
  for (std::size_t m = 1; m <= kMost; ++m) {
    runtime.gemm(runtime.queue(), {m, 2, 9}, whole.operands);
    const Enqueued first = spy_.take_launches().front();
    ASSERT_EQ(first.kernel, m <= 16 ? "gemv" : "block");
    ASSERT_EQ(first.buffers.at(1), copy);
  }
  EXPECT_TRUE(whole.is_right());
  for (std::size_t m = 1; m <= kMost; m += 1 + m / 8) {
    ASSERT_TRUE(multiplies(runtime, {m, 2, 9}, &weights));
  }
  EXPECT_THAT(said_, IsEmpty());
  // The runtime remembers only so many plans.
  EXPECT_LE(spy_.references()["Kernel"], 1100);
}

TEST_F(Weights, AFileThatMixesLayoutsWarnsAndStaysRight) {
  const Runtime runtime = new_runtime(
      file_with("gemm-config-reshaped-only-rhs, [2,4,4,1,1,0,0], lws=4x2", kPanelsLeaf));
  const PackedRhs weights = packed_by(runtime);
  EXPECT_THAT(said_, ElementsAre(HasSubstr("one weight in several layouts")));
  for (const std::size_t m : {9, 17}) EXPECT_TRUE(multiplies(runtime, {m, 11, 50}, &weights));
}

TEST_F(Weights, OutlastAChangeOfTrees) {
  Runtime runtime = new_runtime(file_with(kPanelsLeaf));
  const PackedRhs weights = packed_by(runtime);
  runtime.load(Heuristics::parse(file_with(kPlainLeaf)), "other.mlgo");
  EXPECT_TRUE(multiplies(runtime, kSmall, &weights));
  EXPECT_THAT(said_, Contains(HasSubstr("these weights were packed as panels8")));
}

TEST_F(Weights, MustFitTheProblemAndThePlan) {
  const Runtime runtime = new_runtime(file_with(kPanelsLeaf));
  const PackedRhs weights = packed_by(runtime);
  EXPECT_THAT(error_of([&] {
                runtime.plan({9, 11, 51}, weights);
              }),
              AllOf(HasSubstr("K=51"), HasSubstr("K=50")));
  Trial trial(runtime, {kSmall});
  const Plan plan = runtime.plan(kSmall, weights);
  const auto run = [&] { plan.run(runtime.queue(), trial.operands); };
  EXPECT_THAT(error_of(run), HasSubstr("packed_b is not set"));
  const PackedRhs wider = packed_by(runtime, {9, 12, 50});
  trial.operands.packed_b = &wider;
  EXPECT_THAT(error_of(run), AllOf(HasSubstr("50x11"), HasSubstr("50x12")));
}

using Workspace = Weights;

TEST_F(Workspace, IsThePackedOperandsAndThePartialSums) {
  const Runtime runtime = new_runtime(file_with(kSplitLeaf));
  const Problem whole_tiles{10, 64, 96};
  const std::size_t packed = sizeof(float) * 64 * 96;
  const std::size_t partial_sums = sizeof(float) * 3 * 10 * 64;
  EXPECT_EQ(runtime.plan(whole_tiles, choice_of(kPlainLeaf)).workspace_bytes(), 0U);
  EXPECT_EQ(runtime.plan(whole_tiles, choice_of(kPanelsLeaf)).workspace_bytes(), packed);
  EXPECT_EQ(runtime.plan(whole_tiles).workspace_bytes(), packed + partial_sums);
  EXPECT_EQ(runtime.plan(whole_tiles, packed_by(runtime, whole_tiles)).workspace_bytes(),
            partial_sums);
}

TEST_F(Workspace, IsReusedBetweenCalls) {
  const Runtime runtime = new_runtime(file_with(kSplitLeaf));
  const Trial trial(runtime, {kSmall});
  const int before = spy_.calls("clCreateBuffer");
  for (int call = 0; call < 5; ++call) runtime.gemm(runtime.queue(), kSmall, trial.operands);
  EXPECT_EQ(spy_.calls("clCreateBuffer"), before + 1);
  EXPECT_TRUE(trial.is_right());
}

TEST_F(Workspace, MayBeTheCallers) {
  const Runtime runtime = new_runtime(file_with(kSplitLeaf));
  const Plan plan = runtime.plan(kSmall);
  const std::size_t bytes = plan.workspace_bytes();
  const DeviceArray enough(runtime, ElementType::QASYMM8, std::vector<double>(bytes, 255));
  const DeviceArray too_little(runtime, ElementType::QASYMM8, std::vector<double>(bytes - 1));
  Trial trial(runtime, {kSmall});
  const int before = spy_.calls("clCreateBuffer");

  trial.operands.workspace = too_little.get();
  EXPECT_THAT(error_of([&] { plan.run(runtime.queue(), trial.operands); }),
              HasSubstr("the workspace needs " + std::to_string(bytes) + " bytes"));
  trial.operands.workspace = enough.get();
  plan.run(runtime.queue(), trial.operands);
  EXPECT_TRUE(trial.is_right());
  EXPECT_EQ(spy_.take_launches().back().buffers.front(), enough.get());
  EXPECT_EQ(spy_.calls("clCreateBuffer"), before);
}

using Lifetimes = Watched;

TEST_F(Lifetimes, AThousandRuntimesLeaveNothingBehind) {
  const std::string file = file_with(kSplitLeaf);
  for (int count = 0; count < 1000; ++count) {
    ASSERT_THAT(spy_.references(), IsEmpty());
    const Runtime runtime = count % 500 == 0 ? Runtime(options_) : new_runtime(file);
    // Only some multiply, since each of those builds its kernels anew.
    if (count % 250 != 0) continue;
    Trial trial(runtime, {kSmall});
    trial.run(choice_of(kSplitLeaf), count < 500);
    ASSERT_TRUE(trial.is_right());
    ASSERT_EQ(spy_.references()["Program"], 3);
  }
}

TEST_F(Lifetimes, APlanOutlivesItsRuntime) {
  const Plan plan = new_runtime(file_with(kSplitLeaf)).plan(kSmall);
  const Trial trial(shared_, {kSmall});
  plan.run(shared_.queue(), trial.operands);
  EXPECT_TRUE(trial.is_right());
}

}  // namespace
}  // namespace mlgo::testing
