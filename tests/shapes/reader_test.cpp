#include "shapes/reader.hpp"

#include <gmock/gmock.h>

#include "mlgo/error.hpp"
#include "scratch_folder.hpp"

namespace mlgo::shapes {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string shapes_in(const Table& table) {
  std::string text;
  for (const Counted& entry : table.entries()) {
    text += name_of(entry.shape) + '*' + std::to_string(entry.count) + ' ';
  }
  return text;
}

std::string outcome_of(const std::string& text) {
  try {
    return "read " + shapes_in(parse(text, "s.csv").table);
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(ShapesReader, ReadsTheSameAsSpreadsheetsSaveIt) {
  for (const char* text : {
           "m,n,k,b\n1024,2,3,1\n4,5,6,7\n",
           "1024,2,3\n4,5,6,7",
           "M;N;K;B\r\n1024;2;3;1\r\n4;5;6;7\r\n",
           "m\tn\tk\tbatch\r1024\t2\t3\t\r4\t5\t6\t7\r",
           "\xEF\xBB\xBFk,B,name,m,n\n3,1,\"a, \"\"b\"\"\nc\",1024,2\n6,7,d,4,5\n",
           "Shapes of my model,,,\n,,,\nm,n,k,b\n\n1024,2,3,1\n,,,\n4,5,6,7\n\n",
           "sep=;\n# comment\n m ; n ; k ; b \n1.024;2,0;3;1\n4;5;6;7\n",
           "\"m\",\"n\",\"k\",\"b\"\n\"1,024\",\"2.00\",\"3\",\"1\"\n\"4\",\"5\",\"6\",\"7\"\n",
           "# k,n,m,b\n3.000e+00,2E+00,1.024E+03,1\n#8,8,8,8\n6,5,4,7\n",
           "m,n,k,b,\"v1;v2;v3\",run1,run2\n1024,2,3,1,m,n\n4,5,6,7\n",
           "m,n,k,b\n1024,2,3,1\n# the rest,\"see below\n4,5,6,7\n",
           "m,n,k,b,;n;n;n;n;n;,|m|n|k|b|\n1024,2,3,1\n4,5,6,7\n",
           "m,n,k\n1024,2,3\nb,k,n,m\n7,6,5,4\n",
           "m;n;k;b\n# m,n,k\n1024;2;3;1\n# b,k,n,m\n7,6,5,4\n",
           "m,\"layer\nname\",n,k,b\n1024,q,2,3,1\n4,v,5,6,7\n",
           "```csv\nm,n,k,b\n1024,2,3,1\n4,5,6,7\n```\n",
           "| m | n | k | b |\n| - | :-: | -: | - |\n| 1024 | 2 | 3 | 1 |\n| 4 | 5 | 6 | 7 |\n",
       }) {
    EXPECT_EQ(outcome_of(text), "read 1024x2x3*1 4x5x6x7*1 ") << text;
  }
}

TEST(ShapesReader, NamesTheCauseAndThePlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"m,n,k\n1,2,x\n", "(Ln: 2, Col: 5): expected a whole number in plain digits for k, saw 'x'"},
      {"m,n,k\n#DIV/0!,2,3\n", "saw '#DIV/0!'"},
      {"#N/A,2,3,1\n4,5,6,1\n", "saw '#N/A'"},
      {"m,n,k\n1.25E+04,2,3\n", "saw '1.25E+04'"},
      {"m,n,k\n1,2\n", "this row has no k"},
      {"m,n,k\n0,2,3\n", "m must be from 1 to 2147483647"},
      {"m,n,k\n1,4294967297,3\n", "n must be from 1 to 2147483647"},
      {"m,n,k\n-1,2,3\n", "saw '-1'"},
      {"m,n,k\n1.5,2,3\n", "saw '1.5'"},
      {"m,n,k\n0.125,2,3\n", "saw '0.125'"},
      {"m;n;k\n0,125;2;3\n", "saw '0,125'"},
      {"m;n;k\n1.024,5;2;3\n", "saw '1.024,5'"},
      {"m;n;k\n1.000;2;3\n", "saw '1.000'"},
      {"m_size,n,k\n1,2,3\n", "no column is named m, and 'm_size' is not read as it"},
      {"m,n,k\n1,024,2,3\n", "more cells than the header has"},
      {"m,n,b\n1,2,3\n", "no column is named k"},
      {"m,n,k,m\n1,2,3,4\n", "a second column for m"},
      {"rows,depth,columns\n1,2,3\n", "expected the columns m, n and k"},
      {"layer,m,n,k\nq,1,2,3\nv,4,5,6\nTotal,5,7,9\n", "(Ln: 4, Col: 1): a row of totals"},
      {"m,n,k,note\n1,2,3,\"open\n4,5,6\n", "this quote is never closed"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(outcome_of(text), HasSubstr(message));
}

TEST(ShapesReader, AddsTheCountsOfRepeatsAndOfFiles) {
  const testing::ScratchFolder folder;
  const Table table = load({folder.write("a.csv", "m,n,k,count\n1,2,3,5\n1,2,3,\n"),
                            folder.write("b.csv", "4,5,6\n1,2,3\n")})
                          .table;
  EXPECT_EQ(shapes_in(table), "1x2x3*7 4x5x6*1 ");
}

TEST(ShapesReader, RefusesAFileWithNoShapes) {
  const testing::ScratchFolder folder;
  EXPECT_THROW(load({folder.write("a.csv", "m,n,k\n")}), Error);
}

TEST(ShapesReader, WarnsWhereItsReadingMayNotBeTheAuthors) {
  const std::tuple<std::string, const char*, const char*> cases[] = {
      {"name,m,n,k\n#1 conv,8,8,8\nfc,4,4,4\n", "4x4x4*1 ", "s.csv:2:1: the row '#1 conv'"},
      {"m,n,k,batch_size\n1,2,3,12\n", "1x2x3*1 ", "s.csv:1:7: the column 'batch_size'"},
      {"m,n,k,Num Calls\n1,2,3,12\n", "1x2x3*1 ", "if it means count"},
      {"m,n,k,batch,b\n1,2,3,4,5\n", "1x2x3x5*1 ", "the column 'batch' is not read"},
      {"m,n,k\n1.024,2,3\n2.048,2,3\n", "1024x2x3*1 2048x2x3*1 ", "(and 1 more like it)"},
      {"1,2,34,5,6\n", "1x2x34x5*1 ", "s.csv:1:10: with no header, this number is not read"},
      {"1,024,2,3\n", "1x24x2x3*1 ", "'1,024' is read as two cells"},
      {"m,n,k,note\n1,2,3,\"a\n4,5,6,b\"\n", "1x2x3*1 ", "runs over a line that looks like a row"},
      {"1,2,x\nm,n,k\n1,2,3\n", "1x2x3*1 ", "s.csv:1:1: this line is above the header"},
      {std::string("m,n,k,note\n1,2,3,\0\0\n", 20), "1x2x3*1 ", "rows may be missing"},
  };
  for (const auto& [text, shapes, warning] : cases) {
    const Loaded loaded = parse(text, "s.csv");
    EXPECT_EQ(shapes_in(loaded.table), shapes) << text;
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr(warning)));
  }
  EXPECT_THAT(parse("My model\n# a note\nlayer,m,n,k\nq,1,2,3\n#4,5,6\n", "").warnings,
              ElementsAre());
}

TEST(ShapesReader, ReadsFilesThatWereJoined) {
  EXPECT_EQ(outcome_of("\xEF\xBB\xBFm,n,k\n1,2,3\n\xEF\xBB\xBFk;n;m;count\n6;5;4;9\n"),
            "read 1x2x3*1 4x5x6*9 ");
  // The first file had no last newline.
  EXPECT_THAT(outcome_of("m,n,k\n1,2,3m,n,k\n4,5,6\n"), HasSubstr("(Ln: 2, "));
}

TEST(ShapesReader, RefusesHalfACharacterOfUtf16) {
  EXPECT_THAT(outcome_of(std::string("\xFF\xFE"
                                     "1\0,\0"
                                     "2\0,\0"
                                     "3\0\n\0\x00\xD8"
                                     "4\0",
                                     18)),
              HasSubstr("UTF-16"));
}

}  // namespace
}  // namespace mlgo::shapes
