#include <algorithm>
#include <filesystem>
#include <iostream>
#include <random>
#include <system_error>

#include "base/text.hpp"
#include "cli/device_options.hpp"
#include "cli/progress.hpp"
#include "gemm/plan/recorded_call.hpp"
#include "os/program.hpp"
#include "shapes/reader.hpp"
#include "tuning/measure/clock.hpp"
#include "verbs/profile_row.hpp"

namespace mlgo::cli {
namespace {

/// While it lives, the programs that we start record to a file of ours.
class TemporaryRecord {
 public:
  TemporaryRecord() {
    while (!std::filesystem::create_directory(folder_)) folder_ = random_name();
    os::set_environment("MLGO_RECORD", path());
  }
  TemporaryRecord(const TemporaryRecord&) = delete;
  TemporaryRecord& operator=(const TemporaryRecord&) = delete;
  ~TemporaryRecord() {
    os::unset_environment("MLGO_RECORD");
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string path() const { return (folder_ / "record.csv").u8string(); }

 private:
  static std::filesystem::path random_name() {
    return std::filesystem::temp_directory_path() /
           ("mlgo-profile-" + std::to_string(std::random_device()()));
  }

  std::filesystem::path folder_ = random_name();
};

class ProfileVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    command.add_option("--shapes", files_, "Records, from MLGO_RECORD or `mlgo shapes`")
        ->type_name("FILE");
    command
        .add_option("program", program_,
                    "After --, a program to run and record, with its arguments")
        ->excludes("--shapes");
    add_parsed(
        command, "--candidates",
        [this](const std::string& text) { candidates_ = parse_whole_number(text); },
        "Other kernels to time on each shape, for its runner-up. Default: 3")
        ->type_name("N");
    options_.declare(command);
    add_json(command, json_);
  }

  ExitStatus run() override {
    if (files_.empty() && program_.empty()) {
      throw UsageError("give --shapes FILE, or -- and a program to run");
    }
    // A wrong device or file is refused before the program runs, and no context is held meanwhile.
    report_.device = Runtime(options_.runtime).device();
    const auto calls = program_.empty() ? calls_in(files_) : calls_of_the_program();
    measure(Runtime(options_.runtime), shapes::representatives(calls));
    std::stable_sort(
        report_.rows.begin(), report_.rows.end(),
        [](const auto& left, const auto& right) { return left.total_us() > right.total_us(); });
    std::cout << (json_ ? report_.json() : report_.text());
    for (const std::string& failure : report_.failures) {
      std::cerr << "mlgo: " << printable_lines(failure) << '\n';
    }
    return report_.failures.empty() ? kDone : kFailed;
  }

 private:
  std::vector<shapes::Counted> calls_of_the_program() {
    const TemporaryRecord record;
    const Options& given = options_.runtime;
    if (!given.device.empty()) os::set_environment("MLGO_DEVICE", given.device);
    if (!given.mlgo_file.empty()) {
      os::set_environment(
          "MLGO_FILE",
          std::filesystem::absolute(std::filesystem::u8path(given.mlgo_file)).u8string());
    }
    const std::string name = quote(program_.front());
    const double start = tuning::wall_seconds();
    std::optional<std::string> ending;
    try {
      ending = os::run_to_end(program_);
    } catch (const std::system_error& error) {
      throw Error(ErrorCode::Io, "cannot run " + name + ": " + error.code().message());
    }
    report_.program_seconds = tuning::wall_seconds() - start;
    if (!std::filesystem::exists(std::filesystem::u8path(record.path()))) {
      throw Error(ErrorCode::InvalidArgument,
                  name + " multiplied nothing with mlgo" + (ending ? ", and " + *ending : ""));
    }
    if (ending) report_.failures.push_back(name + " " + *ending + "; this is what ran until then");
    return calls_in({record.path()});
  }

  std::vector<shapes::Counted> calls_in(const std::vector<std::string>& files) const {
    const auto [table, warnings] = shapes::load(files);
    for (const std::string& warning : warnings) warn(warning);
    std::vector<shapes::Counted> entries = table.entries();
    // With both uses, such a row's calls would be counted twice.
    for (shapes::Counted& entry : entries) {
      if (!entry.traits.rhs) entry.traits.rhs = RhsUse::Changing;
    }
    return gemm::completed(entries, options_.dtype);
  }

  void measure(const Runtime& runtime, const std::vector<shapes::Representative>& calls) {
    ProgressLine progress;
    const double start = tuning::wall_seconds();
    for (std::size_t done = 1; done <= calls.size(); ++done) {
      const shapes::Representative& call = calls[done - 1];
      try {
        report_.rows.push_back(profile_row(runtime, call, candidates_));
      } catch (const Error& error) {
        report_.failures.push_back("left out " + shapes::name_of(call.entry.shape) + " (" +
                                   name_of(call.entry.traits) + "): " + error.what());
      }
      const double left = static_cast<double>(calls.size() - done) / static_cast<double>(done);
      progress.show("Timing", done, calls.size(), (tuning::wall_seconds() - start) * left);
    }
  }

  DeviceOptions options_;
  std::vector<std::string> files_;
  std::vector<std::string> program_;
  std::uint32_t candidates_ = 3;
  bool json_ = false;
  ProfileReport report_;
};

}  // namespace

std::unique_ptr<Verb> make_profile() { return std::make_unique<ProfileVerb>(); }

}  // namespace mlgo::cli
