#include "shapes/recorder.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scratch_folder.hpp"
#include "shapes/reader.hpp"

namespace mlgo::shapes {
namespace {

TEST(Recorder, AddsToWhatTheFileHolds) {
  const testing::ScratchFolder folder;
  {
    auto recorder = std::make_shared<Recorder>(folder.write("s.csv", "M;N;K;layer\n1;2;3;q\n"));
    *recorder->counter({1, 2, 3}) += 2;
    *recorder->counter({0, 2, 3}) += 1;
    recorder->counter({9, 9, 9});
    const auto outlives_its_recorder = recorder->counter({4, 5, 6, 7});
    recorder.reset();
    ++*outlives_its_recorder;
  }
  EXPECT_EQ(folder.read("s.csv"), "m,n,k,b,count,layer\n1,2,3,1,3,q\n4,5,6,7,1,\n");
}

TEST(Recorder, ProgramsThatShareAFileGiveTheUnionWithCountsAdded) {
  constexpr std::uint32_t kPrograms = 4;
  constexpr std::uint64_t kFlushes = 10;
  const testing::ScratchFolder folder;
  std::vector<pid_t> programs;
  for (std::uint32_t program = 1; program <= kPrograms; ++program) {
    programs.push_back(fork());
    if (programs.back() != 0) continue;
    const auto recorder = std::make_shared<Recorder>(folder.path("s.csv"));
    for (std::uint64_t i = 0; i < kFlushes; ++i) {
      ++*recorder->counter({100, 1, 1});
      ++*recorder->counter({program, 1, 1});
      recorder->flush();
    }
    _exit(0);
  }
  for (const pid_t program : programs) waitpid(program, nullptr, 0);

  const Table table = load({folder.path("s.csv")});
  ASSERT_EQ(table.entries().size(), kPrograms + 1);
  for (const Counted& entry : table.entries()) {
    EXPECT_EQ(entry.count, entry.shape.m == 100 ? kPrograms * kFlushes : kFlushes);
  }
}

TEST(Recorder, SavesAtExitWhatWasNeverDestroyed) {
  const testing::ScratchFolder folder;
  const auto record_and_exit = [&] {
    setenv("MLGO_RECORD", folder.path("s.csv").c_str(), 1);
    const auto counter = Recorder::from_environment()->counter({1, 2, 3});
    ++*counter;
    std::exit(0);
  };
  EXPECT_EXIT(record_and_exit(), ::testing::ExitedWithCode(0), "");
  EXPECT_EQ(folder.read("s.csv"), "m,n,k,b,count\n1,2,3,1,1\n");
}

TEST(Recorder, LeavesAnotherKindOfFileAloneAndPrintsTheShapes) {
  const testing::ScratchFolder folder;
  ::testing::internal::CaptureStderr();
  ++*std::make_shared<Recorder>(folder.write("notes.txt", "my notes\n"))->counter({1, 2, 3});
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("1,2,3,1,1"));
  EXPECT_EQ(folder.read("notes.txt"), "my notes\n");
}

}  // namespace
}  // namespace mlgo::shapes
