#include <gmock/gmock.h>

#include "error_of.hpp"
#include "shapes/reader.hpp"
#include "shapes/record_format.hpp"
#include "shapes/thinning.hpp"

namespace mlgo::shapes {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<std::string> described(const std::vector<Counted>& entries) {
  std::vector<std::string> lines;
  for (const Counted& entry : entries) {
    lines.push_back(name_of(entry.shape) + " " + name_of(entry.traits) + "*" +
                    std::to_string(entry.count));
  }
  return lines;
}

TEST(Record, EveryTraitReadsBack) {
  const std::string text =
      record_text({}) +
      "1,64,32,4,7,f32_nbits4,constant,NN,precision=full stack=8 group=64 scales=f16 "
      "zero_points,2\n"
      "3,16,8,6,1,f16,constant,TT,c_transposed c=f32 packed_for=f32_f16 b_matrices=2,2\n"
      "3,16,8,6,5,,,NN,,2\n";
  const Loaded loaded = parse(text, "r.csv");
  EXPECT_EQ(record_text(loaded.table.entries()), text);
  EXPECT_THAT(loaded.warnings, ElementsAre());
}

TEST(Record, OptionsMayHaveAnySpaceBetweenThem) {
  Traits traits;
  read_options("C=F32\xC2\xA0stack=8\t\n zero_points", traits);
  EXPECT_EQ(options_text(traits), "c=f32 stack=8 zero_points");
}

TEST(Record, ABadCellOrANewerVersionIsRefusedWithItsPlace) {
  const auto error_in = [](const std::string& row) {
    return testing::error_of([&] { parse(record_text({}) + row, "r.csv"); });
  };
  EXPECT_THAT(error_in("1,2,3,1,1,f8,,,,2"), HasSubstr("(Ln: 2, Col: 11): in the column dtype"));
  EXPECT_THAT(error_in("1,2,3,1,1,,,T,,2"), HasSubstr("expected NN, NT, TN or TT, saw 'T'"));
  EXPECT_THAT(error_in("1,2,3,1,1,,,,stack=0,2"), HasSubstr("from 1 in 'stack=0'"));
  EXPECT_THAT(error_in("1,2,3,1,1,,,,fast,2"), HasSubstr("or zero_points, saw 'fast'"));
  EXPECT_THAT(error_in("1,2,3,1,1,f8,,,,3"), HasSubstr("A newer mlgo wrote this row"));
}

TEST(Record, ATypedFileHasItsTypesReadAndStillOpensWithNotesInThatColumn) {
  const Loaded loaded = parse("m,n,k,dtype\n1,2,3,F16\n1,2,3,\n1,2,3,any\n", "s.csv");
  EXPECT_THAT(described(loaded.table.entries()), ElementsAre("1x2x3 f16*1", "1x2x3 *2"));
  EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("this row's dtype is ignored")));
}

TEST(Thinning, SizesThatGrowLeaveTwoRowsForEachDoublingWithAllTheCalls) {
  std::vector<Counted> entries;
  for (std::uint32_t length = 64; length < 256; ++length) {
    entries.push_back({{1, length, 32, 12}, 2});
    entries.push_back({{length, 32, length}, length == 70 ? 1000U : 1U});
  }
  EXPECT_THAT(
      described(thinned(entries)),
      ElementsAre("70x32x70 *1031", "1x79x32x12 *64", "1x111x32x12 *64", "111x32x111 *32",
                  "1x159x32x12 *128", "159x32x159 *64", "1x223x32x12 *128", "223x32x223 *64"));
  EXPECT_EQ(representatives(entries).back().rows, 64U);
}

TEST(Thinning, LayersSmallBatchesAndOtherTypesStay) {
  std::vector<Counted> entries;
  for (const std::uint32_t n : {2048, 2304, 2560}) entries.push_back({{1, n, 768}});
  entries.push_back({{1, 2816, 768}, 1, {DataType::F16}});
  for (std::uint32_t m = 1; m <= 8; ++m) entries.push_back({{m, 768, 768}});
  EXPECT_EQ(described(thinned(entries)), described(entries));
}

}  // namespace
}  // namespace mlgo::shapes
