// Each format of this layer and of those below it, in a program that has chosen a German locale.

#include <gtest/gtest.h>

#include <clocale>
#include <cstdlib>
#include <filesystem>
#include <locale>

#include "heuristics/samples.hpp"
#include "measurements/format.hpp"
#include "measurements/timings_table.hpp"
#include "scratch_folder.hpp"
#include "shapes/editable_text.hpp"

namespace mlgo::testing {
namespace {

struct GermanNumbers : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

class DecimalCommas : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists("/usr/share/i18n/locales/de_DE")) {
      GTEST_SKIP() << "the package 'locales' is not installed";
    }
    const std::string build = "localedef -i de_DE -f ISO-8859-1 '" + folder_.path("de_DE") + "'";
    ASSERT_EQ(std::system(build.c_str()), 0);
    setenv("LOCPATH", folder_.path("").c_str(), 1);
    std::locale::global({std::locale::classic(), new GermanNumbers});
    ASSERT_NE(std::setlocale(LC_ALL, "de_DE"), nullptr);
    ASSERT_EQ(std::to_string(0.5), "0,500000");
  }

  void TearDown() override {
    std::locale::global(std::locale::classic());  // This sets the C library's locale too.
    unsetenv("LOCPATH");
  }

  ScratchFolder folder_;
};

TEST_F(DecimalCommas, ChangeNoFileAndNoPrintedString) {
  const std::string text = replaced(one_branch("r_mn, <=, num, 1234.5"), "[2,4,4]", "[2000,4,4]");
  const Heuristics trees = Heuristics::parse(text);
  EXPECT_EQ(trees.text(), text);
  EXPECT_EQ(to_string(trees.explain(g76({4939, 4, 1})).at(0).branches.at(0)),
            "node 0: r_mn = 1234.75 <= 1234.5 is false");
  EXPECT_EQ(to_string(g76({4939, 4, 1})), "Query(IP=g76,DataType=F32,M=4939,N=4,K=1,B=1)");

  const std::string config = "Native:{m0: 2000, n0: 4, k0: 4, }";
  const std::string launch = "kernel=cached, tile=1024x2048";
  EXPECT_EQ(to_string(parse_config(config)), config);
  EXPECT_EQ(to_string(parse_launch(launch)), launch);

  EXPECT_EQ(shapes::EditableText("m,n,k,b,count\n1.2544E+04,1024.0,3,1,5000\n", "")
                .with({{{{12544, 1024, 3, 1}, {}}, 1000}, {{{4096, 1, 1, 1}, {}}, 1}}),
            "m,n,k,b,count\n1.2544E+04,1024.0,3,1,6000\n4096,1,1,1,1\n");
  const std::string table = "m,n,k,config,time_us\n1,2,3,\"" + config + "\",36.9\n";
  EXPECT_EQ(measurements::parse_timings(table, "", "g76").groups.at(0).timings.at(0).time_us, 36.9);

  const std::string stored = measurements::read_bytes(SAMPLES "/version1.jsonl");
  const measurements::Section section = measurements::parse(stored, "").sections.at(0);
  EXPECT_EQ(section.rows.at(0).time_us, 36.9);
  std::string written;
  for (const measurements::Row& row : section.rows) written += to_line(row);
  EXPECT_EQ(written, stored.substr(stored.find('\n') + 1));
}

}  // namespace
}  // namespace mlgo::testing
