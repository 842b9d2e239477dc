#include <cmath>

#include "heuristics/samples.hpp"

namespace mlgo::testing {
namespace {

float threshold_of(const std::string& number) {
  const Heuristics trees = Heuristics::parse(one_branch("m, <=, num, " + number));
  return trees.explain(g76({1, 1, 1})).at(0).branches.at(0).threshold;
}

std::string as_utf16(const std::string& ascii, bool is_big_endian) {
  std::string bytes;
  for (const char c : ascii) bytes += is_big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

TEST(Parser, ReadsFilesAsPeopleSaveThemAndSaysWhatStopsAcl) {
  const std::string clean = one_branch("m, <=, num, 16.0");
  const struct {
    std::string text;
    const char* obstacle;
  } cases[] = {
      {replaced(clean, "\n", "\r\n"), nullptr},
      {replaced(clean, "\n", ","), nullptr},
      {replaced(clean, ", ", " ,\t,, "), nullptr},
      {replaced(clean, "[1,4,4]", "[1 4 4]"), nullptr},
      {replaced(clean, "var, m", "var, M"), nullptr},
      {replaced(clean, "\n", "\r"), "carriage return"},
      {"\xEF\xBB\xBF" + clean, "byte-order mark"},
      {"\xFF\xFE" + as_utf16(clean, false), "UTF-16"},
      {"\xFE\xFF" + as_utf16(clean, true), "UTF-16"},
      {as_utf16(clean, false), "UTF-16"},
      {replaced(clean, " ", "\xC2\xA0"), "non-breaking space"},
      {replaced(clean, "\n", " # so, [why]\n"), "a comment (first on line 1)"},
      {replaced(clean, "g76", "G76"), "IP name in upper case"},
      {replaced(clean, "gemm-config", "GEMM-Config"), "keyword in upper case"},
      {replaced(clean, "16.0", "16"), "no dot (first on line 9)"},
      {replaced(clean, "16.0", "1.6e1"), "exponent"},
  };
  for (const auto& [text, obstacle] : cases) {
    SCOPED_TRACE(text);
    const Heuristics trees = Heuristics::parse(text);
    EXPECT_EQ(trees.text(), clean);
    if (obstacle) {
      EXPECT_THAT(trees.acl_obstacles(), ElementsAre(HasSubstr(obstacle)));
    } else {
      EXPECT_THAT(trees.acl_obstacles(), IsEmpty());
    }
  }
}

TEST(Parser, RoundsAThresholdStraightToFloat) {
  // Just above the midpoint of 1 and the next float. A double lands on the midpoint, and then on 1.
  EXPECT_EQ(threshold_of("1.00000005960464477539062500001"), std::nextafter(1.0F, 2.0F));
  EXPECT_EQ(threshold_of(".5"), 0.5F);
  EXPECT_EQ(threshold_of("-2.5"), -2.5F);
  EXPECT_EQ(threshold_of("1e-999"), 0.0F);
}

TEST(Parser, RefusesWhatIsNoThreshold) {
  for (const std::string number :
       {".", "6.4.0", "inf", "nan", "0x10", "1e", "--1", "16f", "1e39"}) {
    EXPECT_THAT(refusal_of(one_branch("m, <=, num, " + number)),
                AllOf(HasSubstr("(Ln: 9, Col: 24)"), HasSubstr("threshold")))
        << number;
  }
}

TEST(Parser, NamesTheCauseAndTheLineOfEachFault) {
  const std::string good = one_branch("m, <=, num, 16.0");
  const struct {
    std::string text;
    int line;
    const char* cause;
  } cases[] = {
      {"", 1, "expected '<header>', saw the end of the file"},
      {replaced(good, "[1,4,4]", "[2147483648,4,4]"), 10, "limit of 2,147,483,647"},
      {replaced(good, "[1,4,4]", "[1.5,4,4]"), 10, "expected m0"},
      {replaced(good, "[1,4,4]", "[1,4]"), 10, "expected k0"},
      {replaced(good, ", 1, 2", ", 1"), 9, "incomplete node"},
      {replaced(good, ", [m,n,k,n]", ""), 6, "incomplete table row"},
      {replaced(good, ", 1, 2", ", 1, 7"), 9, "node 7, which does not exist"},
      {replaced(good, ", 1, 2", ", 1, 1"), 9, "already has a parent"},
      {replaced(good, ", 1, 2", ", 1, 0"), 9, "is itself"},
      {replaced(good, "l, 2", "l, 1"), 11, "node 1 is defined twice"},
      {replaced(good, "b, 0", "b, 5"), 8, "no node 0"},
      {replaced(good, "</heuristic>", "l, 9, gemm-config-native, [1,1,1]\n</heuristic>"), 12,
       "node 9 cannot be reached"},
      {native_file(""), 8, "no nodes"},
      {native_file("l, 0, gemm-type, native"), 9, "the type of tree 0"},
      {replaced(good, "<heuristic, 0>", "<heuristic, 3>"), 8, "tree 3 has no row"},
      {good.substr(0, good.find("<heuristic, 0>")), 6, "this row has no tree"},
      {file_of({{"gemm-type", ""}, {"gemm-type", "", "G76"}}), 7, "tree 0 already serves"},
      {file_of({{"gemm-config-reshaped-only-rhs",
                 "l, 0, gemm-config-reshaped-only-rhs, [4,4,4,1,2,0,0]"}}),
       9, "expected 0 or 1 for interleave_rhs"},
      {replaced(good, "[1,4,4]", "[1,4,4], lws=16"), 10, "such as 16x16"},
      {replaced(good, "[1,4,4]", "[1,4,4], speed=9"), 10, "saw 'speed'"},
      {replaced(good, "[1,4,4]", "[1,4,4], async=1, async=1"), 10, "given twice"},
      {replaced(good, "k,n]", "k,n], rhs=often"), 6, "'rhs=changing'"},
      {file_of({{"gemm-type", "l, 0, gemm-type, native, lws=8x8"}}), 9, "belong on a config leaf"},
      {replaced(good, "</header>", "</header>\n<trained-on>\nkey, \"open"), 6, "not closed"},
      {replaced(good, "<header>", "<header>\nmlgo-version, 5\nnews, 1"), 2, "newer than this mlgo"},
  };
  for (const auto& [text, line, cause] : cases) {
    EXPECT_THAT(refusal_of(text),
                AllOf(HasSubstr("(Ln: " + std::to_string(line) + ","), HasSubstr(cause)));
  }
}

TEST(Parser, AnErrorCountsCharactersAndShowsTheLine) {
  try {
    Heuristics::parse(native_file("l,\xC2\xA0x"), "my.mlgo");
    FAIL() << "it loaded";
  } catch (const ParseError& error) {
    EXPECT_EQ(error.code(), ErrorCode::Parse);
    EXPECT_STREQ(error.what(),
                 "my.mlgo (Ln: 9, Col: 4): expected a node id (an integer from 0), saw 'x'");
    EXPECT_EQ(error.excerpt(), "l,\xC2\xA0x\n   ^");
  }
}

TEST(Parser, RefusesAFileCutShortAnywhere) {
  const std::string whole = one_branch("m, <=, num, 16.0");
  for (std::size_t size = 0; size + 1 < whole.size(); ++size) {
    EXPECT_THROW(Heuristics::parse(whole.substr(0, size)), ParseError) << size;
  }
}

TEST(Parser, ALeafThatCannotRunLoadsWithAWarning) {
  EXPECT_THAT(Heuristics::parse(native_file("l, 0, gemm-config-native, [0,0,0]")).warnings(),
              ElementsAre(AllOf(HasSubstr("node 0 of tree 0"), HasSubstr("at least 1"))));
}

TEST(Parser, TheTableMayBeEmpty) {
  EXPECT_THAT(Heuristics::parse(file_of({})).indexes(), IsEmpty());
}

TEST(Version1, KeepsItsMeaning) {
  const Heuristics stored = Heuristics::load(MLGO_SOURCE_DIR "/tests/heuristics/version1.mlgo");
  for (const Heuristics& trees : {stored, Heuristics::parse(stored.text())}) {
    const auto answer = [&](Shape shape, RhsUse rhs) {
      const Choice choice = trees.choose({"sm90", DataType::F32, shape, rhs}).value();
      return to_string(choice.config) + " " + to_string(choice.launch);
    };
    EXPECT_EQ(answer({16, 768, 768}, RhsUse::Constant),
              "Native:{m0: 1, n0: 4, k0: 4, } kernel=gemv, lws=8x1x32, split_k=4");
    EXPECT_EQ(answer({17, 768, 768}, RhsUse::Constant),
              "ReshapedOnlyRHS:{m0: 8, n0: 8, k0: 4, h0: 2, interleave_rhs: 1, transpose_rhs: 0, "
              "export_cl_image: 0} kernel=tiled, lws=16x16, stages=3, resident=2, balance=1, "
              "async=1");
    EXPECT_EQ(answer({2000, 1000, 768}, RhsUse::Constant),
              "Reshaped:{m0: 6, n0: 16, k0: 4, v0: 1, h0: 2, interleave_lhs: 0, interleave_rhs: 1, "
              "transpose_rhs: 0, export_cl_image: 0} kernel=cached, tile=192x256");
    EXPECT_EQ(answer({2000, 1000, 768}, RhsUse::Changing),
              "Native:{m0: 4, n0: 4, k0: 4, } kernel=block");
    EXPECT_EQ(trees.metadata(), (Metadata{{"device", "Example GPU, rev. \"B\""},
                                          {"driver", "1.2.3"},
                                          {"held-out score", "97.5% \\ \t"}}));
  }
}

}  // namespace
}  // namespace mlgo::testing
