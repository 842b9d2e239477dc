#include "shapes/recorder.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "scratch_folder.hpp"
#include "shapes/reader.hpp"

namespace mlgo::shapes {
namespace {

const std::string kHeader = "m,n,k,b,count,dtype,rhs,transpose,mlgo_options,mlgo_record\n";

/// The file after two runs of 1x2x3 and one of 4x5x6x7.
std::string recorded_in(const std::string& text) {
  const testing::ScratchFolder folder;
  {
    auto recorder = std::make_shared<Recorder>(folder.write("s.csv", text));
    const auto twice = recorder->counter({1, 2, 3});
    twice();
    twice();
    EXPECT_FALSE(recorder->counter({0, 2, 3}));
    recorder->counter({9, 9, 9});
    const auto outlives_its_recorder = recorder->counter({4, 5, 6, 7});
    recorder.reset();
    outlives_its_recorder();
  }
  return folder.read("s.csv");
}

TEST(Recorder, AddsCountsAndKeepsAllThatAPersonWrote) {
  const std::pair<std::string, std::string> cases[] = {
      {"", kHeader + "1,2,3,1,2,,,NN,,2\n4,5,6,7,1,,,NN,,2\n"},
      {"M;N;K;layer\n1;2;3;q\n", "M;N;K;layer;b;count\n1;2;3;q;;3\n4;5;6;;7;1\n"},
      {"My model\r\n# keep me\r\ncount,name,m,n,k,b\r\n8,\"q, k\",1,2,3,1\r\n5,v,1,2,3,1\r\n# end",
       "My model\r\n# keep me\r\ncount,name,m,n,k,b\r\n10,\"q, k\",1,2,3,1\r\n5,v,1,2,3,1\r\n# end"
       "\r\n1,,4,5,6,7\r\n"},
      {"1,2,3,1,first\n", "m,n,k,b,note,count\n1,2,3,1,first,3\n4,5,6,7,,1\n"},
      {"# To do\n", "# To do\n" + kHeader + "1,2,3,1,2,,,NN,,2\n4,5,6,7,1,,,NN,,2\n"},
  };
  for (const auto& [before, after] : cases) EXPECT_EQ(recorded_in(before), after);
  EXPECT_EQ(recorded_in(std::string("\xFF\xFE#\0\xE9\0", 6)),
            "\xEF\xBB\xBF#\xC3\xA9\n" + kHeader + "1,2,3,1,2,,,NN,,2\n4,5,6,7,1,,,NN,,2\n");
}

/// The file after one shape has run as F32, and twice as transposed F16 weights in a stack.
std::string two_kinds_recorded_in(const std::string& text) {
  const testing::ScratchFolder folder;
  const auto recorder = std::make_shared<Recorder>(folder.write("s.csv", text));
  Traits weights{DataType::F16, RhsUse::Constant, false, true};
  weights.stack = 8;
  recorder->counter({1, 2, 3}, {DataType::F32, RhsUse::Changing})();
  for (int run = 0; run < 2; ++run) recorder->counter({1, 2, 3}, weights)();
  return folder.read("s.csv");
}

TEST(Recorder, ANewFileHoldsWholeCalls) {
  EXPECT_EQ(two_kinds_recorded_in(""),
            kHeader + "1,2,3,1,1,f32,changing,NN,,2\n1,2,3,1,2,f16,constant,NT,stack=8,2\n");
}

TEST(Recorder, AnOlderFileKeepsItsColumnsAndSaysOnceWhatIsLeftOut) {
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(two_kinds_recorded_in("m,n,k,b,count\n1,2,3,1,8\n"), "m,n,k,b,count\n1,2,3,1,11\n");
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              ::testing::MatchesRegex("[^\n]*s.csv has no columns for the types[^\n]*\n"));
  EXPECT_EQ(two_kinds_recorded_in("dtype,transpose,m,n,k\nF16,nt,1,2,3\n"),
            "dtype,transpose,m,n,k,b,count\nF16,nt,1,2,3,,3\nf32,NN,1,2,3,1,1\n");
}

TEST(Recorder, KeepsAnEditThatIsMadeWhileItRuns) {
  const testing::ScratchFolder folder;
  const auto run = std::make_shared<Recorder>(folder.path("s.csv"))->counter({1, 2, 3});
  run();
  folder.write("s.csv", "Title\n" + folder.read("s.csv"));
  run();
  EXPECT_EQ(folder.read("s.csv"), "Title\n" + kHeader + "1,2,3,1,2,,,NN,,2\n");
}

TEST(Recorder, ProgramsThatShareAFileGiveTheUnionWithCountsAdded) {
  constexpr std::uint32_t kPrograms = 4;
  constexpr std::uint64_t kRuns = 30;
  const testing::ScratchFolder folder;
  std::vector<pid_t> programs;
  for (std::uint32_t program = 1; program <= kPrograms; ++program) {
    programs.push_back(fork());
    if (programs.back() != 0) continue;
    const auto recorder = std::make_shared<Recorder>(folder.path("s.csv"));
    for (std::uint64_t i = 0; i < kRuns; ++i) {
      recorder->counter({100, 1, 1})();
      recorder->counter({program, 1, 1})();
    }
    _exit(0);
  }
  for (const pid_t program : programs) waitpid(program, nullptr, 0);

  const Table table = load({folder.path("s.csv")}).table;
  ASSERT_EQ(table.entries().size(), kPrograms + 1);
  for (const Counted& entry : table.entries()) {
    EXPECT_EQ(entry.count, entry.shape.m == 100 ? kPrograms * kRuns : kRuns);
  }
}

TEST(Recorder, ASignalLosesNothing) {
  const testing::ScratchFolder folder;
  const auto record_and_die = [&] {
    const auto run = std::make_shared<Recorder>(folder.path("s.csv"))->counter({1, 2, 3});
    for (int i = 0; i < 12; ++i) run();
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(record_and_die(), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(folder.read("s.csv"), kHeader + "1,2,3,1,12,,,NN,,2\n");
}

TEST(Recorder, WithNoTimeToSpareOnlyRepeatsWait) {
  const testing::ScratchFolder folder;
  const auto recorder = std::make_shared<Recorder>(folder.path("s.csv"), std::chrono::hours(-1));
  const auto run = recorder->counter({1, 2, 3});
  for (int i = 0; i < 5; ++i) run();
  EXPECT_EQ(folder.read("s.csv"), kHeader + "1,2,3,1,1,,,NN,,2\n");
  recorder->flush();
  EXPECT_EQ(folder.read("s.csv"), kHeader + "1,2,3,1,5,,,NN,,2\n");
}

TEST(Recorder, SavesAtExitWhatItCouldNotSaveBefore) {
  const testing::ScratchFolder folder;
  const auto record_and_exit = [&] {
    setenv("MLGO_RECORD", folder.path("later/s.csv").c_str(), 1);
    const auto run = Recorder::from_environment()->counter({1, 2, 3});
    run();
    std::filesystem::create_directory(folder.path("later"));
    std::exit(0);
  };
  EXPECT_EXIT(record_and_exit(), ::testing::ExitedWithCode(0), "tried again at the end");
  EXPECT_EQ(folder.read("later/s.csv"), kHeader + "1,2,3,1,1,,,NN,,2\n");
}

TEST(Recorder, LeavesAnotherKindOfFileAloneAndPrintsTheShapes) {
  const testing::ScratchFolder folder;
  ::testing::internal::CaptureStderr();
  std::make_shared<Recorder>(folder.write("notes.txt", "my notes\n"))->counter({1, 2, 3})();
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("1,2,3,1,1"));
  EXPECT_EQ(folder.read("notes.txt"), "my notes\n");
}

}  // namespace
}  // namespace mlgo::shapes
