#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>

#include "gemm/fixture.hpp"

namespace mlgo::testing {
namespace {

constexpr int kOwnStatus = 7;

template <typename Call>
bool is_refused_for_the_fork(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return std::string(error.what()).find("forked after OpenCL") != std::string::npos;
  }
  return false;
}

using Fork = Watched;

TEST_F(Fork, AChildIsRefusedAndCanDropWhatItInherited) {
  options_.wait_for_builds = false;  // So there is a thread that the child lacks.
  std::optional<Runtime> runtime = new_runtime(file_with(kPlainLeaf));
  Trial trial(*runtime, {kSmall});
  std::optional<Plan> plan = runtime->plan(kSmall);
  const cl_command_queue queue = runtime->queue();

  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool is_refused =
        is_refused_for_the_fork([&] { runtime->gemm(queue, kSmall, trial.operands); }) &&
        is_refused_for_the_fork([&] { plan->run(queue, trial.operands); }) &&
        is_refused_for_the_fork([&] { runtime->pack(queue, kSmall, trial.operands.b); }) &&
        is_refused_for_the_fork([&] { runtime->plan(kSmall); }) &&
        is_refused_for_the_fork([&] { new_runtime(); }) &&
        is_refused_for_the_fork([] { Runtime(); });
    plan.reset();
    runtime.reset();
    _exit(is_refused ? kOwnStatus : 1);
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_PRED1(::testing::ExitedWithCode(kOwnStatus), status);
  plan->run(queue, trial.operands);
  EXPECT_TRUE(trial.is_right());
}

enum class Stage { Building, Launched };

/// Exits soon after another thread has reached `stage` with a kernel that no cache holds.
[[noreturn]] void exit_at(Stage stage) {
  setenv("POCL_KERNEL_CACHE", "0", 1);
  static std::atomic<bool> is_reached{false};
  // The driver's globals go first, and the process lasts long enough for a thread to meet that.
  std::atexit([] { std::this_thread::sleep_for(std::chrono::milliseconds(300)); });
  std::thread([stage] {
    Options options;
    options.cache_dir = "";
    Runtime runtime(options);
    runtime.load(Heuristics::parse(file_with(kPlainLeaf)), "test.mlgo");
    const Trial trial(runtime, {kSmall});
    for (is_reached = stage == Stage::Building;; clFinish(runtime.queue())) {
      runtime.gemm(runtime.queue(), kSmall, trial.operands);
      is_reached = true;
    }
  }).detach();
  while (!is_reached) std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::exit(kOwnStatus);
}

TEST(ExitDeathTest, TheStatusIsTheProgramsOwnWhileAThreadBuildsOrMultiplies) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_at(Stage::Building), ::testing::ExitedWithCode(kOwnStatus), "");
  EXPECT_EXIT(exit_at(Stage::Launched), ::testing::ExitedWithCode(kOwnStatus), "");
}

}  // namespace
}  // namespace mlgo::testing
