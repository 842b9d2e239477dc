#include "heuristics/samples.hpp"

namespace mlgo::testing {
namespace {

TEST(Query, ComputesEveryFeature) {
  for (const std::string test :
       {"m, ==, num, 40.", "n, ==, num, 16.", "k, ==, num, 8.", "b, ==, num, 3.",
        "r_mn, ==, num, 2.5", "r_mk, ==, num, 5.", "r_nk, ==, num, 2.", "r_mnk, ==, num, 20.",
        "workload, ==, num, 96.", "align_n, ==, num, 16.", "align_k, ==, num, 8."}) {
    EXPECT_TRUE(takes_true_side(one_branch(test), {40, 16, 8, 3})) << test;
    EXPECT_FALSE(takes_true_side(one_branch(test), {7, 11, 13, 2})) << test;
  }
}

TEST(Query, AlignmentIsTheLargestPowerOfTwoThatDivides) {
  const std::string file = one_branch("align_k, <=, num, 4.");
  EXPECT_TRUE(takes_true_side(file, {64, 64, 1500}));
  EXPECT_FALSE(takes_true_side(file, {1, 1, 1496}));
  EXPECT_NE(Heuristics::parse(file).text().find("mlgo-version, 4"), std::string::npos);
}

TEST(Query, ThePlainFormCountsEverySizeAsAligned) {
  for (const auto& [test, outcome] :
       {std::pair("align_n, <=, num, 4.", false), std::pair("align_k, >, num, 4.", true)}) {
    const Heuristics trees = Heuristics::parse(one_branch(test));
    const std::string plain = trees.text(Dialect::Acl);
    EXPECT_EQ(plain.find("align"), std::string::npos);
    EXPECT_EQ(plain.find("mlgo-version"), std::string::npos);
    EXPECT_EQ(takes_true_side(plain, {3, 5, 7}), outcome);
    EXPECT_EQ(trees.acl_warnings().front(),
              "tests of alignment are left out, so every size counts as aligned");
  }
}

TEST(Query, ComparesBelowAtAndAboveTheThreshold) {
  const std::pair<std::string, const char*> cases[] = {
      {"<", "100"}, {"<=", "110"}, {"==", "010"}, {">=", "011"}, {">", "001"}};
  for (const auto& [comparison, expected] : cases) {
    const std::string file = one_branch("m, " + comparison + ", num, 16.");
    std::string outcomes;
    for (const std::uint32_t m : {15, 16, 17})
      outcomes += takes_true_side(file, {m, 1, 1}) ? '1' : '0';
    EXPECT_EQ(outcomes, expected) << comparison;
    EXPECT_FALSE(takes_true_side(one_branch("r_mn, " + comparison + ", num, 1."), {0, 0, 1}))
        << "NaN " << comparison;
  }
}

TEST(Query, EqualityHasATolerance) {
  EXPECT_TRUE(takes_true_side(one_branch("m, ==, num, 1.00009"), {1, 1, 1}));
  EXPECT_FALSE(takes_true_side(one_branch("m, ==, num, 1.00011"), {1, 1, 1}));
}

TEST(Query, WorksInFloat32AndNeverWraps) {
  EXPECT_TRUE(takes_true_side(one_branch("m, <=, num, 16777216."), {16'777'217, 1, 1}));
  EXPECT_TRUE(takes_true_side(one_branch("workload, >, num, 1e13"), {65'536, 65'536, 1, 65'536}));
}

TEST(Query, MatchesTheWholeIpAndTheDataType) {
  const Heuristics trees =
      Heuristics::parse(file_of({{"gemm-type", "l, 0, gemm-type, reshaped", "g71"}}));
  EXPECT_EQ(trees.gemm_type({"G71", DataType::F32}), GemmType::Reshaped);
  EXPECT_FALSE(trees.gemm_type({"g710", DataType::F32}));
  EXPECT_FALSE(trees.gemm_type({"g71", DataType::F16}));
  EXPECT_FALSE(trees.choose({"g71", DataType::F32})) << "there is no config tree";
  EXPECT_FALSE(Heuristics().choose({"g71", DataType::F32}));
}

TEST(Query, ThePlainSetServesAChangingRhsThatHasNoTrees) {
  const TreeText plain{"gemm-config-native", "l, 0, gemm-config-native, [1,4,4]"};
  const TreeText changing{"gemm-config-native", "l, 0, gemm-config-native, [2,4,4]", "g76",
                          ", rhs=changing"};
  const auto m0 = [](const std::vector<TreeText>& trees, RhsUse rhs) {
    const auto choice = Heuristics::parse(file_of(trees)).choose(g76({1, 1, 1}, rhs));
    return choice ? choice->config.m0 : 0;
  };
  EXPECT_EQ(m0({plain}, RhsUse::Changing), 1U);
  EXPECT_EQ(m0({plain, changing}, RhsUse::Changing), 2U);
  EXPECT_EQ(m0({plain, changing}, RhsUse::Constant), 1U);
  EXPECT_EQ(m0({changing}, RhsUse::Constant), 0U);
}

TEST(Query, ExplainsEachBranchByTheFilesOwnIds) {
  const Heuristics trees =
      Heuristics::parse(file_of({{"gemm-type",
                                  "l, 70, gemm-type, native\nb, 0, var, r_mn, <=, num, 0.25, 9, "
                                  "70\nl, 9, gemm-type, reshaped"},
                                 {"gemm-config-native", "l, 0, gemm-config-native, [1,4,4]"}}));
  const std::vector<Path> paths = trees.explain(g76({8, 16, 1}));
  ASSERT_EQ(paths.size(), 2U);
  EXPECT_EQ(to_string(paths[0].branches.at(0)), "node 0: r_mn = 0.5 <= 0.25 is false");
  EXPECT_EQ(paths[0].leaf, 70U);
  EXPECT_EQ(paths[1].index.type, HeuristicType::ConfigNative);
}

TEST(Query, ListsEachLeafOnce) {
  const std::string file = one_branch("m, <, num, 2.");
  const Index index{HeuristicType::ConfigNative, "g76"};
  EXPECT_EQ(Heuristics::parse(replaced(file, "[2,4,4]", "[1,4,4]")).leaves(index).size(), 1U);
  EXPECT_EQ(Heuristics::parse(replaced(file, "[2,4,4]", "[1,4,4], lws=8x8")).leaves(index).size(),
            2U);
}

}  // namespace
}  // namespace mlgo::testing
