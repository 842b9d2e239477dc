#include <gmock/gmock.h>

#include "base/files.hpp"
#include "os/child.hpp"
#include "os/exclusive_file.hpp"
#include "os/process.hpp"
#include "os/program.hpp"
#include "scratch_folder.hpp"

namespace mlgo::os {
namespace {

using ::testing::ElementsAre;
using Outcome = ExclusiveFile::Outcome;

constexpr int kPatientMilliseconds = 60'000;

std::string next_word(const Child& child) {
  std::string word;
  for (char byte = 0; child.receive(&byte, 1) && byte != 0;) word += byte;
  return word;
}

TEST(Child, GetsItsArgumentsUnchanged) {
  const std::vector<std::string> words = {"repeat",     "",       "two words", R"(a"b)",
                                          R"(c:\d e\)", R"(\\")", "行列"};
  std::vector<std::string> command = words;
  command.insert(command.begin(), TEST_CHILD);
  const Child child(command);
  for (const std::string& word : words) EXPECT_EQ(next_word(child), word);
}

TEST(Child, OnlyOneThatHasAnsweredOrGoneIsReady) {
  const Child silent({TEST_CHILD, "echo"});
  const Child asked({TEST_CHILD, "echo"});
  const std::vector<const Child*> children = {&silent, nullptr, &asked};
  EXPECT_THAT(Child::wait_for_any(children, 10), ElementsAre(false, false, false));
  asked.send("hello", 6);
  EXPECT_THAT(Child::wait_for_any(children, kPatientMilliseconds), ElementsAre(false, false, true));
  EXPECT_EQ(next_word(asked), "hello");
  silent.kill();
  EXPECT_THAT(Child::wait_for_any(children, kPatientMilliseconds), ElementsAre(true, false, false));
}

TEST(Child, SaysHowItEnded) {
  char byte = 0;
  Child exits({TEST_CHILD, "exit", "3"});
  EXPECT_FALSE(exits.receive(&byte, 1));
  EXPECT_EQ(exits.finish(), "exited with status 3");
  Child crashes({TEST_CHILD, "crash"});
  EXPECT_FALSE(crashes.receive(&byte, 1));
  EXPECT_EQ(crashes.finish(), "ended with the exception 0xC000001D");
  EXPECT_THROW(Child({"not-there"}), std::system_error);
}

TEST(Program, RunsAnotherToItsEnd) {
  EXPECT_EQ(run_to_end({TEST_CHILD, "exit", "0"}), std::nullopt);
  EXPECT_EQ(run_to_end({TEST_CHILD, "exit", "3"}), "exited with status 3");
  EXPECT_THROW(run_to_end({"not-there"}), std::system_error);
}

TEST(Program, ItsEnvironmentIsUtf8) {
  set_environment("MLGO_TEST_TEXT", "größe 行列");
  EXPECT_EQ(environment_variable("MLGO_TEST_TEXT"), "größe 行列");
  unset_environment("MLGO_TEST_TEXT");
  EXPECT_EQ(environment_variable("MLGO_TEST_TEXT"), std::nullopt);
}

TEST(ExclusiveFile, IsFreeOnceItsHolderIsKilled) {
  const testing::ScratchFolder folder;
  Child holder({TEST_CHILD, "hold", folder.path("file")});
  char byte = 0;
  ASSERT_TRUE(holder.receive(&byte, 1));
  EXPECT_EQ(ExclusiveFile(folder.path("file")).acquire(/*wait=*/false), Outcome::Busy);
  holder.kill();
  EXPECT_EQ(ExclusiveFile(folder.path("file")).acquire(/*wait=*/true), Outcome::Held);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path("")), {}), 1);
}

TEST(ExclusiveFile, ItsHolderMayEditReadAndReplaceIt) {
  const testing::ScratchFolder folder;
  const std::string path = folder.write("file", "0123456789");
  ExclusiveFile file(path);
  ASSERT_EQ(file.acquire(/*wait=*/false), Outcome::Held);
  EXPECT_EQ(file.size(), 10U);
  std::size_t end = 0;
  EXPECT_TRUE(file.write_at(2, "a\n") && file.truncate(6) && file.sync() && file.find_end(end));
  EXPECT_EQ(end, 6U);
  EXPECT_EQ(file.read_at(1, 100), "1a\n45");
  EXPECT_EQ(read_file(path, 100), "01a\n45");
  replace_file(path, "new");
  EXPECT_EQ(folder.read("file"), "new");
}

TEST(ExclusiveFile, AFolderAndAMissingFolderAreToldApart) {
  const testing::ScratchFolder folder;
  EXPECT_EQ(ExclusiveFile(folder.path("")).acquire(/*wait=*/true), Outcome::NotPlain);
  EXPECT_EQ(ExclusiveFile(folder.path("no/file")).acquire(/*wait=*/true), Outcome::Failed);
  EXPECT_EQ(errno, ENOENT);
}

}  // namespace
}  // namespace mlgo::os
