#include "opencl/driver_use.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "mlgo/error.hpp"
#include "opencl/host_queues.hpp"
#include "os/process.hpp"

namespace mlgo::opencl {
namespace {

using std::chrono::steady_clock;

/// A build or a queue that takes longer may never end, and must not keep the process alive.
constexpr std::chrono::seconds kLongestWaitAtExit{60};
/// If the process lasts longer, a destructor is waiting for the threads that are held back.
constexpr std::chrono::seconds kLongestHoldAtExit{3};
constexpr std::chrono::milliseconds kExitPoll{2};

// Atomics alone, as they need no destructor and no fork can leave them locked.
std::atomic<bool> has_started{false};
std::atomic<bool> has_started_elsewhere{false};
std::atomic<bool> is_forked_child{false};
std::atomic<bool> is_exiting{false};
std::atomic<steady_clock::time_point> held_until{steady_clock::time_point::max()};
std::atomic<int> threads_in_driver{0};
thread_local int use_depth = 0;

bool try_to_begin_use() {
  if (use_depth == 0) {
    ++threads_in_driver;
    if (is_exiting && steady_clock::now() < held_until.load()) {
      --threads_in_driver;
      return false;
    }
  }
  ++use_depth;
  return true;
}

void wait_for_other_threads() {
  if (is_forked() || is_exiting.exchange(true)) return;
  // This thread stays free to use the driver, as the program's own destructors may.
  const int own_uses = use_depth++ == 0 ? 0 : 1;
  const steady_clock::time_point deadline = steady_clock::now() + kLongestWaitAtExit;
  const auto wait_a_little = [&] {
    std::this_thread::sleep_for(kExitPoll);
    return steady_clock::now() < deadline;
  };
  while (threads_in_driver > own_uses && wait_a_little()) {
  }
  HostQueues::drain_all(wait_a_little);
  held_until = steady_clock::now() + kLongestHoldAtExit;
}

// A compiler makes some of its globals in mid-build, so `exit` destroys them before it reaches any
// `atexit` function of ours. Only the exiting thread's own variables go earlier.
void watch_main_thread() { os::at_main_thread_exit(wait_for_other_threads); }

// The program, or a library such as PyOpenCL, may have started PoCL's threads without us.
void look_for_started_driver() {
  if (has_started || is_forked()) return;
  for (const std::string& path : os::loaded_libraries()) {
    if (path.find("libpocl-devices-pthread") != std::string::npos) has_started_elsewhere = true;
  }
}

[[maybe_unused]] const bool is_watching_since_load = [] {
  watch_main_thread();
  os::at_fork(look_for_started_driver, [] {
    is_forked_child = has_started || has_started_elsewhere || threads_in_driver != 0;
  });
  return true;
}();

}  // namespace

bool is_forked() noexcept { return is_forked_child.load(std::memory_order_relaxed); }

void refuse_if_forked() {
  if (!is_forked()) return;
  throw Error(ErrorCode::Unsupported,
              "this process was forked after OpenCL had started, and a driver does not survive a "
              "fork. Fork before the first use of OpenCL, or start a new program: in Python, "
              "multiprocessing.get_context(\"spawn\")");
}

void note_driver_started() {
  watch_main_thread();
  // For an exit from another thread. It runs before the destructors of what is loaded by now.
  if (!has_started.exchange(true)) os::at_exit_with_threads(wait_for_other_threads);
}

DriverUse::DriverUse() {
  refuse_if_forked();
  while (!try_to_begin_use()) std::this_thread::sleep_for(10 * kExitPoll);
}

DriverUse::DriverUse(std::nothrow_t) noexcept : has_begun_(!is_forked() && try_to_begin_use()) {}

DriverUse::~DriverUse() {
  if (has_begun_ && --use_depth == 0) --threads_in_driver;
}

}  // namespace mlgo::opencl
