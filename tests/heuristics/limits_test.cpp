#include <filesystem>

#include "heuristics/large_files.hpp"
#include "heuristics/samples.hpp"
#include "resource_caps.hpp"
#include "scratch_folder.hpp"

namespace mlgo::testing {
namespace {

class Limits : public ::testing::Test {
  LinearWorkCaps caps_;
};

TEST_F(Limits, TenThousandLevels) {
  const Heuristics trees = Heuristics::parse(Heuristics::parse(deep_file(10'000)).text());
  EXPECT_EQ(trees.gemm_type(g76({9'999, 1, 1})), GemmType::Native);
  EXPECT_EQ(trees.gemm_type(g76({10'000, 1, 1})), GemmType::Reshaped);
  EXPECT_EQ(trees.explain(g76({10'000, 1, 1})).at(0).branches.size(), 10'000U);
  EXPECT_THAT(refusal_of(deep_file(10'001)), HasSubstr("limit of 10,000 levels"));
}

TEST_F(Limits, AclTakesAThousandLevels) {
  EXPECT_THAT(Heuristics::parse(deep_file(1'000)).acl_obstacles(), IsEmpty());
  EXPECT_THAT(Heuristics::parse(deep_file(1'001)).acl_obstacles(),
              ElementsAre(HasSubstr("more than 1,000 levels")));
}

// The refusal comes at the 1,000,001st node, so all those before it were read.
TEST_F(Limits, AMillionNodes) {
  EXPECT_THAT(refusal_of(bushy_file(500'000)),
              AllOf(HasSubstr("(Ln: 1000006,"), HasSubstr("limit of 1,000,000 nodes")));
}

TEST_F(Limits, AFileAtBothLimitsLoads) {
  if (!LinearWorkCaps::kCapsMemory) GTEST_SKIP() << "memory cannot be capped in this build";
  std::string text = bushy_file(499'999);
  ASSERT_LT(text.size(), 64U << 20);
  text.resize(64 << 20, '\n');
  const ScratchFolder folder;
  const Heuristics trees = Heuristics::load(folder.write("full.mlgo", text));
  EXPECT_EQ(trees.explain(g76({1'000'000, 1, 1})).at(0).leaf, 524'286U);
}

TEST_F(Limits, SixtyFourMebibytes) {
  const ScratchFolder folder;
  const std::string path = folder.write("huge.mlgo", file_of({}));
  std::filesystem::resize_file(path, (64 << 20) + 1);
  EXPECT_THAT(error_of([&] { Heuristics::load(path); }), HasSubstr("limit of 64 MiB"));
#ifndef _WIN32
  EXPECT_THAT(error_of([] { Heuristics::load("/dev/zero"); }), HasSubstr("limit of 64 MiB"));
#endif
  EXPECT_THAT(refusal_of(std::string((64 << 20) + 1, ' ')), HasSubstr("limit of 64 MiB"));
}

TEST_F(Limits, LargeIdsCostNoMemory) {
  const std::string file = replaced(one_branch("m, <, num, 2."), " 2\n", " 2147483647\n");
  EXPECT_FALSE(takes_true_side(replaced(file, "l, 2,", "l, 2147483647,"), {2, 1, 1}));
}

TEST_F(Limits, AnErrorInALongLineIsShort) {
  try {
    Heuristics::parse(std::string(100'000, ',') + std::string(100'000, 'x'));
    FAIL() << "it loaded";
  } catch (const ParseError& error) {
    EXPECT_EQ(error.column(), 100'001U);
    EXPECT_LT(error.reason().size() + error.excerpt().size(), 600U);
  }
}

}  // namespace
}  // namespace mlgo::testing
