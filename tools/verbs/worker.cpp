#include "verbs/worker.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include "mlgo/error.hpp"
#include "os/process.hpp"
#include "os/program.hpp"
#include "tuning/measure/opencl_launcher.hpp"

namespace mlgo::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

/// `mlgo learn` reads the report through a pipe, which closes however that process ends.
void stop_with_reader() {
  if (!os::environment_variable("_MLGO_STOP_WITH_READER")) return;
  std::thread([] {
    if (os::wait_until_output_is_unread()) std::raise(SIGTERM);
  }).detach();
}

/// Each builder holds a context, and a compiler's memory.
std::size_t builders_for(const Device& device) {
  const std::uint64_t most = std::min<std::uint64_t>(os::usable_cores(), 32);
  return static_cast<std::size_t>(
      std::clamp<std::uint64_t>(device.global_memory_bytes >> 30, 1, most));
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
    for (const char* name : {"MLGO_RECORD", "MLGO_LOG", "MLGO_FILE"}) os::unset_environment(name);
    os::set_environment("MLGO_INSTALLED", "0");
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
  os::catch_interrupts([](int /*signal*/) { interrupted = 1; });
  stop_with_reader();
  tuning::ProcessPool::Settings settings;
  settings.command = {os::path_to_run_again(), "worker", "--dtype", to_string(options.dtype),
                      "--expect=" + device.name};
  if (!options.runtime.device.empty())
    settings.command.push_back("--device=" + options.runtime.device);
  settings.builders = jobs > 0 ? jobs : builders_for(device);
  settings.interrupted = &interrupted;
  return settings;
}

std::unique_ptr<Verb> make_worker() { return std::make_unique<WorkerVerb>(); }

}  // namespace mlgo::cli
