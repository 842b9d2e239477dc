#include "heuristics/samples.hpp"
#include "selection/selector.hpp"

namespace mlgo::testing {
namespace {

using ::testing::Contains;

/// One leaf, told from the others by its m0.
std::string one_leaf(int m0, const std::string& dtype = "f32") {
  return file_of(
      {{"gemm-config-native", "l, 0, gemm-config-native, [" + std::to_string(m0) + ",4,4]", "g76",
        "", dtype}});
}

std::string scoped(const std::string& file, const std::string& rows) {
  return replaced(replaced(file, "<header>\n", "<header>\nmlgo-version, 3\n"), "</header>\n",
                  "</header>\n<scope>\n" + rows + "</scope>\n");
}

std::string rows_from(int least, int most, const std::string& who = "trees",
                      const std::string& dtype = "f32") {
  return dtype + ", constant, [" + std::to_string(least) + "," + std::to_string(most) +
         "], [16,16], [32,32], [1,1], " + who + "\n";
}

class Learned : public ::testing::Test {
 protected:
  Learned() { shipped_.emplace_back("shipped", std::string_view(shipped_text_)); }

  selection::Selection select(std::uint32_t m, RhsUse rhs = RhsUse::Constant,
                              DataType dtype = DataType::F32) const {
    return selector_.select({m, 16, 32}, dtype, rhs, {});
  }
  std::uint32_t m0_for(std::uint32_t m) const { return select(m).explanation.choice.config.m0; }

  const std::string shipped_text_ = one_leaf(9);
  selection::TreeFiles shipped_;
  selection::Selector selector_{{"g76", "bifrost", true}, shipped_};
};

TEST_F(Learned, TheFirstRowOfTheScopeDecidesAndTheReasonIsGiven) {
  const std::string rows = rows_from(12, 12, "earlier") + rows_from(10, 20);
  EXPECT_THAT(selector_.use(Heuristics::parse(scoped(one_leaf(1), rows)), "my.mlgo"), IsEmpty());
  for (const std::uint32_t m : {10, 11, 13, 20}) EXPECT_EQ(m0_for(m), 1U) << m;
  for (const std::uint32_t m : {9, 12, 21}) {
    EXPECT_EQ(m0_for(m), 9U) << m;
    EXPECT_FALSE(select(m).fell_back);
  }
  EXPECT_THAT(to_string(select(12).explanation),
              AllOf(HasSubstr("origin: shipped"), HasSubstr("no faster on this shape")));
  EXPECT_THAT(to_string(select(99).explanation), HasSubstr("far from those where they won"));
}

TEST_F(Learned, TreesWithAScopeStandInForNoOtherTypeOrUse) {
  selector_.use(Heuristics::parse(scoped(one_leaf(1), rows_from(1, 99))), "my.mlgo");
  EXPECT_EQ(select(8, RhsUse::Changing).explanation.choice.config.m0, 9U);
  EXPECT_THAT(select(8, RhsUse::Changing).explanation.passed_over,
              Contains("my.mlgo has not learned F32 with a changing RHS for g76"));
  EXPECT_EQ(select(8, RhsUse::Constant, parse_data_type("f32_f16")).explanation.choice.config.m0,
            9U);
}

TEST_F(Learned, TheUsersLayersComeFirstThenTheInstalledThenTheShipped) {
  const Heuristics users = Heuristics::parse(scoped(one_leaf(1), rows_from(1, 1)) + "<earlier>\n" +
                                             scoped(one_leaf(2), rows_from(1, 2)));
  selector_.use_installed({"g76.mlgo", Heuristics::parse(scoped(one_leaf(3), rows_from(1, 3)))});
  selector_.use(users, "my.mlgo");
  const char* const origins[] = {"my.mlgo,", "my.mlgo (earlier 1),", "installed g76.mlgo,",
                                 "shipped,"};
  for (std::uint32_t m = 1; m <= 4; ++m) {
    EXPECT_EQ(m0_for(m), m == 4 ? 9 : m);
    EXPECT_THAT(select(m).explanation.origin, ::testing::StartsWith(origins[m - 1]));
  }
  EXPECT_EQ(selector_.leaves(DataType::F32, RhsUse::Constant).size(), 4U);

  // With no selector, the newest trees answer outside every scope.
  EXPECT_EQ(users.choose(g76({2, 16, 32}))->config.m0, 2U);
  EXPECT_EQ(users.choose(g76({3, 16, 32}))->config.m0, 1U);
}

TEST_F(Learned, AFileIsWrittenBackAsItWasRead) {
  const std::string text =
      scoped(one_leaf(1, "f16"), rows_from(1, 1, "trees", "f16")) + "<earlier>\n" + one_leaf(2);
  const Heuristics file = Heuristics::parse(text);
  EXPECT_EQ(file.text(), text);
  EXPECT_EQ(heuristics::stacked(heuristics::layers_of(file)).text(), text);
  EXPECT_EQ(file.indexes().size(), 2U);
  EXPECT_EQ(file.text(Dialect::Acl), one_leaf(1, "f16"));
  EXPECT_THAT(file.acl_warnings(), AllOf(Contains(HasSubstr("scope is left out")),
                                         Contains(HasSubstr("earlier trees are left out"))));
}

TEST_F(Learned, FaultsInAScopeOrALayerAreNamed) {
  EXPECT_THAT(refusal_of(scoped(one_leaf(1), rows_from(2, 1))),
              AllOf(HasSubstr("Ln: 7"), HasSubstr("ends below its start")));
  EXPECT_THAT(refusal_of(scoped(one_leaf(1), rows_from(1, 2, "ours"))),
              HasSubstr("earlier or trees"));
  EXPECT_THAT(refusal_of(one_leaf(1) + "<earlier>\n"), HasSubstr("<header>"));
  std::string deep = one_leaf(1);
  for (int i = 0; i < 64; ++i) deep += "<earlier>\n" + one_leaf(1);
  EXPECT_THAT(refusal_of(deep), HasSubstr("limit of 64 layers"));
}

}  // namespace
}  // namespace mlgo::testing
