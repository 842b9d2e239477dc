#include <filesystem>
#include <fstream>
#include <sstream>

#include "heuristics/names.hpp"
#include "heuristics/samples.hpp"

namespace mlgo::testing {
namespace {

void expect_recorded_answers(const Heuristics& trees, const std::filesystem::path& table) {
  std::ifstream rows(table);
  std::string row;
  ASSERT_TRUE(std::getline(rows, row)) << table;
  while (std::getline(rows, row)) {
    std::istringstream cells(row);
    Query query;
    std::string dtype, recorded;
    cells >> query.ip >> dtype >> query.shape.m >> query.shape.n >> query.shape.k >> query.shape.b;
    query.dtype = parse_data_type(dtype);
    std::getline(cells >> std::ws, recorded);

    const auto type = trees.gemm_type(query);
    std::string answers = type ? to_string(*type) : "-";
    for (const GemmType family : heuristics::kFamilies) {
      const auto choice = trees.config(family, query);
      answers += "\t" + (choice ? to_string(choice->config) : "-");
    }
    EXPECT_EQ(answers, recorded) << table << ' ' << to_string(query);
  }
}

TEST(Conformance, EveryFileGivesAclsAnswersBeforeAndAfterItIsWritten) {
  const std::filesystem::path root = MLGO_SOURCE_DIR "/../shared/conformance";
  if (!std::filesystem::exists(root)) GTEST_SKIP() << "no conformance files at " << root;
  for (const std::string folder : {"valid", "as-typed"}) {
    int files = 0;
    for (std::filesystem::path path : std::filesystem::directory_iterator(root / folder)) {
      if (path.extension() != ".mlgo") continue;
      ++files;
      const Heuristics trees = Heuristics::load(path.string());
      const Heuristics plain = Heuristics::parse(trees.text(Dialect::Acl));
      EXPECT_EQ(trees.acl_obstacles().empty(), folder == "valid") << path;
      EXPECT_THAT(plain.acl_obstacles(), IsEmpty()) << path;
      EXPECT_EQ(plain.text(), trees.text()) << path;
      path.replace_extension(".expected.tsv");
      expect_recorded_answers(trees, path);
      expect_recorded_answers(plain, path);
    }
    EXPECT_GT(files, 0) << folder;
  }
}

}  // namespace
}  // namespace mlgo::testing
