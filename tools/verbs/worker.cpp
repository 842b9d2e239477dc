#include "verbs/worker.hpp"

#include <poll.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <thread>

#include "mlgo/error.hpp"
#include "tuning/measure/opencl_launcher.hpp"

namespace mlgo::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { interrupted = 1; };
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

/// `mlgo learn` reads the report through a pipe, which closes however that process ends.
void stop_with_reader() {
  if (std::getenv("_MLGO_STOP_WITH_READER") == nullptr) return;
  std::thread([] {
    pollfd output{STDOUT_FILENO, 0, 0};
    while (poll(&output, 1, -1) < 0 && errno == EINTR) continue;
    if ((output.revents & POLLERR) != 0) raise(SIGTERM);
  }).detach();
}

/// Each builder holds a context, and a compiler's memory.
std::size_t builders_for(const Device& device) {
  cpu_set_t cores;
  const int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return std::clamp<std::size_t>(device.global_memory_bytes >> 30, 1, std::min(count, 32));
}

class WorkerVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    add_device(command, options_.device);
    add_dtype(command, dtype_);
    command.add_option("--expect", expected_, "The name of the parent's device")->required();
  }

  ExitStatus run() override {
    // A trial is not one of the user's products, and it never asks the trees.
    for (const char* name : {"MLGO_RECORD", "MLGO_LOG", "MLGO_FILE"}) unsetenv(name);
    setenv("MLGO_INSTALLED", "0", /*replace=*/1);
    std::optional<tuning::OpenClTestbed> testbed;
    std::optional<tuning::OpenClLauncher> launcher;
    std::optional<tuning::TrialRunner> runner;
    tuning::serve([&]() -> tuning::TrialRunner& {
      testbed.emplace(Runtime(options_), dtype_);
      // Its times would be recorded under the parent's device.
      if (const std::string& name = testbed->runtime().device().name; name != expected_) {
        throw Error(ErrorCode::NoDevice, "it found " + name + " in place of " + expected_);
      }
      launcher.emplace(*testbed, options_);
      return runner.emplace(*testbed, *launcher, tuning::batch_us_for(testbed->runtime().device()));
    });
    return kDone;
  }

 private:
  Options options_;
  std::string expected_;
  DataType dtype_ = DataType::F32;
};

}  // namespace

tuning::ProcessPool::Settings pool_settings(const DeviceOptions& options, const Device& device,
                                            std::uint32_t jobs) {
  catch_interrupts();
  stop_with_reader();
  tuning::ProcessPool::Settings settings;
  // This path names the running program even after its file has been replaced.
  settings.command = {"/proc/self/exe", "worker", "--dtype", to_string(options.dtype),
                      "--expect=" + device.name};
  if (!options.runtime.device.empty())
    settings.command.push_back("--device=" + options.runtime.device);
  settings.builders = jobs > 0 ? jobs : builders_for(device);
  settings.interrupted = &interrupted;
  return settings;
}

std::unique_ptr<Verb> make_worker() { return std::make_unique<WorkerVerb>(); }

}  // namespace mlgo::cli
