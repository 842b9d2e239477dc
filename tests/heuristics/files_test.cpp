#include "base/files.hpp"

#include <csignal>
#include <filesystem>

#include "heuristics/samples.hpp"
#include "resource_caps.hpp"
#include "scratch_folder.hpp"

namespace mlgo::testing {
namespace {

namespace fs = std::filesystem;

TEST(Files, AMissingFileAndAFolderAreNamed) {
  const ScratchFolder folder;
  EXPECT_THAT(error_of([&] { Heuristics::load(folder.path("gone.mlgo")); }),
              HasSubstr("gone.mlgo': No such file"));
  EXPECT_THAT(error_of([&] { Heuristics::load(folder.path("")); }), HasSubstr("it is a folder"));
  EXPECT_THAT(error_of([&] { Heuristics().save(folder.path("")); }), HasSubstr("it is a folder"));
  EXPECT_THAT(error_of([&] { Heuristics().save(folder.path("no/a.mlgo")); }),
              HasSubstr("no/a.mlgo': No such file"));
}

TEST(Files, NamesAreUtf8AndBytesStayAsTheyAre) {
  const ScratchFolder folder;
  const std::string name = "größe 行列.mlgo";
  const std::string bytes = "a\r\nb\n\x1a z";
  folder.write(name, "old");
  replace_file(folder.path(name), bytes);
  EXPECT_EQ(folder.read(name), bytes);
  EXPECT_EQ(read_file(folder.path(name), 100), bytes);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path("")), {}), 1);
}

// Windows has neither these permissions nor a limit on file size.
#ifndef _WIN32
TEST(Files, ASaveKeepsLinksAndPermissions) {
  const ScratchFolder folder;
  const std::string real = folder.write("real.mlgo", "old");
  fs::permissions(real, fs::perms(0640));
  fs::create_symlink(real, folder.path("link.mlgo"));
  Heuristics().save(folder.path("link.mlgo"));
  EXPECT_EQ(folder.read("real.mlgo"), file_of({}));
  EXPECT_TRUE(fs::is_symlink(folder.path("link.mlgo")));
  EXPECT_EQ(fs::status(real).permissions(), fs::perms(0640));
}

TEST(Files, AFailedSaveLeavesTheOldFileAndNothingElse) {
  const ScratchFolder folder;
  const std::string path = folder.write("my.mlgo", "old");
  // A limit on file size stands in for a full disk.
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  const std::string error = error_of([&] {
    const ResourceCap full(RLIMIT_FSIZE, 16);
    Heuristics().save(path);
  });
  std::signal(SIGXFSZ, handler);

  EXPECT_THAT(error, HasSubstr("cannot write"));
  EXPECT_EQ(folder.read("my.mlgo"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path("")), {}), 1);
}
#endif

TEST(Files, AnOutputNeverOverwritesAnInputUnderAnotherName) {
  const ScratchFolder folder;
  const std::string input = folder.write("in", "");
  fs::create_hard_link(input, folder.path("same"));
  EXPECT_THROW(refuse_to_overwrite(folder.path("same"), {input}), Error);
  EXPECT_NO_THROW(refuse_to_overwrite(folder.write("other", ""), {input}));
}

}  // namespace
}  // namespace mlgo::testing
