#include <random>
#include <tuple>

#include "gemm/fixture.hpp"
#include "gemm/plan/replay.hpp"
#include "scratch_folder.hpp"
#include "shapes/record_format.hpp"

namespace mlgo::testing {
namespace {

using Records = Watched;

shapes::Counted row_for(const Problem& problem, bool packs, std::uint32_t matrices) {
  gemm::WeightsLayout weights{gemm::types_of(problem).dtype, gemm::types_of(problem).b,
                              static_cast<std::uint32_t>(problem.k),
                              static_cast<std::uint32_t>(problem.n), matrices};
  weights.was_transposed = gemm::rhs_of(problem).along_k;
  const gemm::Job job = gemm::job_of(problem, packs ? &weights : nullptr);
  return {job.product.shape, 1, gemm::traits_of(job)};
}

TEST(RecordedCalls, AreRecordedAlikeWhenTheyAreMadeAgain) {
  std::mt19937 random(setting("MLGO_TEST_SEED", 1));
  const auto either = [&] { return random() % 2 == 0; };
  const auto size = [&] { return std::size_t{1} + random() % 3; };
  for (int i = 0; i < 3000; ++i) {
    Problem problem{size(), size(), size(), size()};
    problem.dtype = parse_data_type(either()   ? "f16"
                                    : either() ? (either() ? "f32_bf16" : "f32")
                                               : "qasymm8_qasymm8_signed");
    problem.outer_batch = size();
    problem.order = either() ? Order::RowMajor : Order::ColumnMajor;
    for (Layout* layout : {&problem.a, &problem.b}) {
      *layout = {either(), either() ? kDense : 5, either() ? kDense : 0, either() ? kDense : 0};
    }
    problem.c = {either(), either() ? kDense : 5};
    if (problem.dtype == DataType::F16 && either()) problem.c_type = ElementType::F32;
    problem.precision = static_cast<Precision>(random() % 5);
    if (random() % 4 == 0) {
      problem.stack = 4;
      problem.b.batch_stride = kDense;
    }
    const bool packs = either();
    shapes::Counted row = row_for(problem, packs, gemm::rhs_of(problem).matrices.count());
    const shapes::Counted again =
        row_for(gemm::recorded_problem(row), packs, gemm::recorded_matrices(row));
    const gemm::Types given = gemm::types_of(problem);
    const gemm::Types replayed = gemm::types_of(gemm::recorded_problem(row));
    ASSERT_EQ(
        std::tie(replayed.c, replayed.may_emulate, replayed.may_round, replayed.may_sum_in_half),
        std::tie(given.c, given.may_emulate, given.may_round, given.may_sum_in_half));
    // Single rows that share a B would be folded, so they are replayed with a B each.
    if (row.shape.m == 1 && !packs && row.traits.b_matrices == 1) row.traits.b_matrices = 0;
    ASSERT_EQ(shapes::record_text({again}), shapes::record_text({row})) << Case{problem};
  }
}

TEST_F(Records, PrecompilingOneBuildsAllThatItsProgramDidAndNoMore) {
  const ScratchFolder folder;
  const ScopedVariable record("MLGO_RECORD", folder.path("seen.csv"));
  const std::string trees = file_with(kSplitLeaf, kPanelsLeaf);
  const auto builds_of_the_program = [&](const Runtime& runtime) {
    const int before = spy_.calls("clBuildProgram");
    Problem transposed{3, 11, 50};
    transposed.b.transposed = true;
    for (const auto& [problem, packs] : {std::pair{kSmall, false}, {transposed, true}}) {
      Trial trial(runtime, {problem});
      trial.run({}, packs);
      EXPECT_TRUE(trial.is_right());
    }
    return spy_.calls("clBuildProgram") - before;
  };
  const int builds = builds_of_the_program(new_runtime(trees));
  const std::string recorded = folder.read("seen.csv");
  EXPECT_THAT(recorded, HasSubstr("\n3,11,50,1,1,f32,constant,NT,,2\n"));

  const Runtime runtime = new_runtime(trees);
  EXPECT_EQ(runtime.precompile_shapes(folder.path("seen.csv")), 2U);
  EXPECT_EQ(spy_.calls("clBuildProgram"), 2 * builds);
  EXPECT_EQ(folder.read("seen.csv"), recorded) << "its own runs are not recorded";
  EXPECT_EQ(builds_of_the_program(runtime), 0);
}

TEST_F(Records, PrecompilingLaunchesAKernelOnceForSmallGridsAndOnceForLargeOnes) {
  const ScratchFolder folder;
  std::string rows = "m,n,k,rhs\n70000,1,1,changing\n1,140000,1,changing\n";
  for (int n = 1; n < 50; ++n) rows += "9," + std::to_string(n) + ",3,changing\n";
  new_runtime(file_with(kPlainLeaf)).precompile_shapes(folder.write("s.csv", rows));
  EXPECT_THAT(launched_kernels(), ElementsAre("block", "block"));
}

TEST_F(Records, ARowThatCannotRunIsNamedAfterTheRestAreBuilt) {
  const ScratchFolder folder;
  const Runtime runtime = new_runtime(file_with(kPlainLeaf));
  const std::string file =
      folder.write("s.csv", "m,n,k,dtype,rhs\n1,1,33,f32_q4_0,\n9,11,50,,changing\n");
  EXPECT_THAT(error_of([&] { runtime.precompile_shapes(file); }),
              AllOf(HasSubstr("1 of 2 calls"), HasSubstr("1x1x33 (f32_q4_0 constant): K is 33")));
  EXPECT_EQ(spy_.calls("clBuildProgram"), 1);
}

}  // namespace
}  // namespace mlgo::testing
