#include <cmath>
#include <cstring>
#include <random>

#include "heuristics/document.hpp"
#include "heuristics/samples.hpp"

namespace mlgo::testing {
namespace {

using heuristics::Comparison;
using heuristics::Document;
using heuristics::Feature;

Document document_with_threshold(float threshold) {
  Document document;
  heuristics::Tree& tree = document.trees.emplace_back();
  tree.index = {HeuristicType::ConfigNative, "G76"};
  tree.add_leaf(2, {{GemmType::Native, 2, 4, 4}});
  tree.add_leaf(1, {{GemmType::Native, 1, 4, 4}});
  tree.add_branch(0, Feature::M, Comparison::LessEqual, threshold, 1, 2);
  return document;
}

TEST(Writer, ThresholdsSurviveBitForBitInAclsSpelling) {
  std::vector<std::uint32_t> patterns{0, 1, 0x007FFFFF, 0x00800000, 0x7F7FFFFF};
  std::mt19937 random(1);
  while (patterns.size() < 1000) patterns.push_back(random() % 0x7F800000);
  for (const std::uint32_t bits : patterns) {
    float threshold = 0;
    std::memcpy(&threshold, &bits, sizeof bits);
    const Heuristics trees = Heuristics::parse(assemble(document_with_threshold(threshold)).text());
    ASSERT_EQ(trees.explain(g76({})).at(0).branches.at(0).threshold, threshold);
    ASSERT_THAT(trees.acl_obstacles(), IsEmpty());
  }
}

TEST(Writer, KeepsTheFieldsThatChooseNothing) {
  std::string text = file_of({{"gemm-type", "l, 0, gemm-type, native"}}, "cpu");
  text = replaced(replaced(text, "best-performance, static", "best-memory-usage, dynamic"),
                  "[1,2,1]", "[7,8,9]");
  EXPECT_EQ(Heuristics::parse(text).text(), text);
  EXPECT_EQ(Heuristics::parse(text).text(Dialect::Acl), text);
}

TEST(Writer, StatesTheVersionOnlyWhereTheExtensionIsUsed) {
  const auto written = [](const std::string& leaf) {
    return Heuristics::parse(native_file("l, 0, gemm-config-native, " + leaf)).text();
  };
  EXPECT_THAT(written("[1,4,4], lws=8x8"), HasSubstr("<header>\nmlgo-version, 1\n"));
  EXPECT_THAT(written("[1,4,4], kernel=block"), Not(HasSubstr("mlgo-version")));
}

TEST(Writer, AnyBytesSurviveInMetadata) {
  Document document;
  std::string every_byte;
  for (int byte = 0; byte < 256; ++byte) every_byte += static_cast<char>(byte);
  document.metadata = {{"device", every_byte}, {"</trained-on>", ""}, {"", " # "}, {"device", "2"}};
  EXPECT_EQ(Heuristics::parse(assemble(document).text()).metadata(), document.metadata);
}

TEST(Assemble, RefusesWhatALoadWould) {
  const auto refusal = [](auto spoil) {
    Document document = document_with_threshold(16);
    spoil(document.trees[0], document);
    return error_of([&] { assemble(document); });
  };
  EXPECT_EQ(refusal([](auto&, auto&) {}), kNothingThrown);
  EXPECT_THAT(refusal([](auto& tree, auto&) { tree.nodes[2].if_true = 5; }), HasSubstr("node 5"));
  EXPECT_THAT(refusal([](auto& tree, auto&) { tree.nodes[2].threshold = NAN; }),
              HasSubstr("threshold"));
  EXPECT_THAT(refusal([](auto& tree, auto&) { tree.index.ip = "a,b"; }), HasSubstr("IP name"));
  EXPECT_THAT(refusal([](auto& tree, auto&) { tree.leaves[0].config.family = GemmType::Reshaped; }),
              HasSubstr("another family"));
  EXPECT_THAT(refusal([](auto tree, auto& document) { document.trees.push_back(tree); }),
              HasSubstr("already serves"));
}

TEST(PlainForm, DropsTheExtensionAndSaysWhatItCost) {
  const Heuristics trees = Heuristics::load(MLGO_SOURCE_DIR "/tests/heuristics/version1.mlgo");
  const Heuristics plain = Heuristics::parse(trees.text(Dialect::Acl));
  EXPECT_THAT(plain.acl_obstacles(), IsEmpty());
  EXPECT_EQ(plain.indexes().size(), 4U);
  const Query query{"sm90", DataType::F32, {17, 768, 768}};
  EXPECT_EQ(plain.choose(query), (Choice{trees.choose(query).value().config, {}}));
  EXPECT_THAT(
      trees.acl_warnings(),
      ElementsAre(AllOf(HasSubstr("launch parameters"), HasSubstr("changing RHS")),
                  HasSubstr("never asks for the IP 'sm90'"),
                  HasSubstr("Native, which Arm Compute Library ignores for F32"),
                  AllOf(HasSubstr("node 0 of tree 3"), HasSubstr("m0 must be 2, 3, 4 or 8"))));
}

TEST(PlainForm, LeavesOutTheTypesThatAclLacks) {
  const auto of_type = [](const char* dtype) {
    return TreeText{"gemm-config-native", "l, 0, gemm-config-native, [4,4,4]", "g76", "", dtype};
  };
  const Heuristics trees = Heuristics::parse(
      file_of({of_type("f16"), of_type("bf16"), of_type("f32_q4_0"), of_type("qasymm8_signed")}));
  EXPECT_THAT(trees.acl_obstacles(), ElementsAre(HasSubstr("a data type that it lacks")));
  EXPECT_EQ(trees.text(Dialect::Acl), file_of({of_type("f16")}));
  EXPECT_THAT(
      trees.acl_warnings(),
      ElementsAre(HasSubstr("leaves out the trees for BF16, F32_Q4_0 and QASYMM8_SIGNED,")));
  EXPECT_THAT(Heuristics::parse(file_of({of_type("bf16")})).acl_warnings(),
              ElementsAre(HasSubstr("No tree is left")));
}

TEST(PlainForm, WarnsOfNamesThatAclDoesNotAskFor) {
  const auto warnings_for = [](const char* ip) {
    const TreeText tree{"gemm-type", "l, 0, gemm-type, reshaped", ip};
    return Heuristics::parse(file_of({tree, {tree.type, tree.nodes, ip, "", "f16"}}))
        .acl_warnings();
  };
  for (const char* ip : {"g76", "G710", "g720", "midgard"})
    EXPECT_THAT(warnings_for(ip), IsEmpty());
  for (const char* ip : {"default", "cpu512", "g925"}) {
    EXPECT_THAT(warnings_for(ip), ElementsAre(HasSubstr("never asks for")));
  }
  EXPECT_THAT(warnings_for("valhall"), ElementsAre(HasSubstr("whose model it does not know")));
  EXPECT_THAT(warnings_for("t800"), ElementsAre(HasSubstr("asks for 'midgard'")));
}

TEST(PlainForm, CountsTheLeavesThatAclCannotConfigure) {
  const auto warnings_for = [](const char* dtype, const std::string& transposed) {
    const std::string type = "gemm-config-reshaped-only-rhs";
    const std::string leaf = ", " + type + ", [4,4,4,2,1," + transposed + ",0]";
    const std::string nodes = "b, 0, var, m, <=, num, 1.0, 1, 2\nl, 1" + leaf + "\nl, 2" + leaf;
    return Heuristics::parse(file_of({{type, nodes, "g76", "", dtype}})).acl_warnings();
  };
  EXPECT_THAT(warnings_for("qasymm8", "0"),
              ElementsAre(AllOf(HasSubstr("2 leaves, such as node 1 of tree 0"),
                                HasSubstr("transpose_rhs must be 1"))));
  EXPECT_THAT(warnings_for("qasymm8", "1"), IsEmpty());
  EXPECT_THAT(warnings_for("f32", "0"), IsEmpty());
}

TEST(PlainForm, KeepsTreesForAChangingRhsThatStandAlone) {
  TreeText tree{"gemm-type", "l, 0, gemm-type, reshaped"};
  const std::string plain = file_of({tree});
  tree.row_end = ", rhs=changing";
  EXPECT_EQ(Heuristics::parse(file_of({tree})).text(Dialect::Acl), plain);
}

TEST(PlainForm, LosesTheSignOfAThresholdButNoAnswer) {
  for (const char* comparison : {"<", "<=", "==", ">=", ">"}) {
    for (const char* threshold : {"-0.0", "-0.00005", "-3"}) {
      const std::string file =
          one_branch(std::string("r_mn, ") + comparison + ", num, " + threshold);
      const std::string plain = Heuristics::parse(file).text(Dialect::Acl);
      EXPECT_THAT(Heuristics::parse(plain).acl_obstacles(), IsEmpty());
      for (const Shape& shape : {Shape{0, 1}, {0, 0}, {1, 0}, {1, 19'000}, {1, 21'000}, {3, 1}}) {
        EXPECT_EQ(takes_true_side(plain, shape), takes_true_side(file, shape)) << file;
      }
    }
  }
}

TEST(PlainForm, RefusesTreesThatAclCouldNeverLoad) {
  std::vector<TreeText> trees;
  const auto refusal = [&] {
    return error_of([&] { Heuristics::parse(file_of(trees)).text(Dialect::Acl); });
  };
  while (trees.size() < 100) {
    trees.push_back({"gemm-type", "l, 0, gemm-type, native", "g" + std::to_string(trees.size())});
  }
  EXPECT_EQ(refusal(), kNothingThrown);
  trees.push_back({"gemm-type", "l, 0, gemm-type, native", "4090"});
  EXPECT_THAT(refusal(), AllOf(HasSubstr("more than 100 trees"), HasSubstr("starts with a digit")));
}

}  // namespace
}  // namespace mlgo::testing
