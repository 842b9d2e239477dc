#include <fmt/core.h>

#include <iostream>
#include <memory>
#include <optional>

#include "base/files.hpp"
#include "cli/device_facts.hpp"
#include "measurements/format.hpp"
#include "measurements/journal.hpp"
#include "mlgo/error.hpp"
#include "verbs/selftest.hpp"
#include "verbs/worker.hpp"

namespace mlgo::cli {

std::unique_ptr<Verb> make_tune();

namespace {

/// A line of a measurements file has at most 64 KiB, and a compiler's log can be long.
Json summary_of(const Json& selftest) {
  constexpr std::size_t kMostLeaves = 32;
  constexpr std::size_t kMostReasonBytes = 250;
  Json faults = Json::array();
  for (Json leaf : selftest["leaves"]) {
    if (leaf["status"] == "ok" || faults.size() == kMostLeaves) continue;
    leaf["reason"] = leaf["reason"].get<std::string>().substr(0, kMostReasonBytes);
    faults.push_back(leaf);
  }
  return {{"dtype", selftest["dtype"]},
          {"heuristics", selftest["heuristics"]},
          {"passed", selftest["passed"]},
          {"failed", selftest["failed"]},
          {"faults", faults}};
}

class SurveyVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    command.add_option("-o,--output", output_, "The measurements file to add to, and resume from")
        ->type_name("R.jsonl")
        ->required();
    add_device(command, options_.runtime.device);
    add_parsed(
        command, "--dtype",
        [this](const std::string& text) { dtypes_.push_back(parse_data_type(text)); },
        "A data type to cover; may be repeated. Default: f32, f16, qasymm8 and f32_q4_0")
        ->type_name("T");
    command.add_option("--budget", budget_, "The time to measure each data type for. Default: 5m")
        ->type_name("TIME");
    command.add_option("--shapes", shapes_, "Shapes to measure. Default: the built-in spread")
        ->type_name("F");
    add_jobs(command, jobs_);
    add_json(command, json_);
  }

  ExitStatus run() override {
    if (dtypes_.empty()) {
      dtypes_ = {DataType::F32, DataType::F16, DataType::QASYMM8, parse_data_type("f32_q4_0")};
    }
    refuse_to_overwrite(output_, shapes_);
    tuner_for(dtypes_.front());  // Bad usage shows before the long part.
    const Device device = find_device(options_.runtime.device);
    add_line(device, {{"device", device_fields(device)}});

    bool passed = true;
    Json selftests = Json::array();
    for (const DataType dtype : dtypes_) {
      options_.dtype = dtype;
      const SelftestReport report = run_selftest(options_, jobs_);
      std::cerr << report.text;
      passed = passed && report.passed;
      selftests.push_back(summary_of(report.json));
      add_line(device, {{"selftest", selftests.back()}});
    }
    for (const DataType dtype : dtypes_) passed = measure(device, dtype) && passed;

    std::cout << (json_ ? text_of({{"file", output_},
                                   {"device", device_fields(device)},
                                   {"selftests", selftests}})
                        : fmt::format("{} has the facts, self-test and measurements of {}{}",
                                      output_, device.name,
                                      passed ? "" : ". Something failed, which it also tells"))
              << '\n';
    return passed ? kDone : kFailed;
  }

 private:
  std::unique_ptr<Verb> tuner_for(DataType dtype) const {
    std::vector<std::string> words{"--output=" + output_, "--dtype=" + to_string(dtype),
                                   "--budget=" + budget_, "--no-compare"};
    if (!options_.runtime.device.empty()) words.push_back("--device=" + options_.runtime.device);
    if (jobs_ != 0) words.push_back("--jobs=" + std::to_string(jobs_));
    for (const std::string& file : shapes_) words.push_back("--shapes=" + file);
    std::unique_ptr<Verb> tuner = make_tune();
    CLI::App command;
    tuner->declare(command);
    try {
      command.parse(words);
    } catch (const CLI::ParseError& error) {
      throw UsageError(error.what());
    }
    return tuner;
  }

  /// A type that cannot be measured is worth knowing of, and must not cost us the others.
  bool measure(const Device& device, DataType dtype) const {
    // The tuner's report is only progress here.
    const auto restore = [](std::streambuf* buffer) { std::cout.rdbuf(buffer); };
    const std::unique_ptr<std::streambuf, decltype(restore)> results(
        std::cout.rdbuf(std::cerr.rdbuf()), restore);
    std::optional<std::string> fault;
    try {
      tuner_for(dtype)->run();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::Io) throw;
      fault = error.what();
    }
    if (*pool_settings(options_, device, jobs_).interrupted != 0) {
      throw Error(ErrorCode::Io, "interrupted. The same command goes on from here");
    }
    if (!fault) return true;
    warn(*fault);
    add_line(device, {{"dtype", to_string(dtype)}, {"error", fault->substr(0, 4000)}});
    return false;
  }

  /// As the first line of a run with no rows, so that the file stays a measurements file.
  void add_line(const Device& device, Json survey) const {
    const measurements::Run run{device.name,   device.ip, device.family, device.is_gpu,
                                device.driver, "survey",  device.pose};
    survey["mlgo"] = MLGO_VERSION;
    Json line = Json::parse(measurements::to_line(run));
    line["survey"] = survey;
    measurements::Journal(output_, run).append_run(text_of(line, -1) + '\n');
  }

  DeviceOptions options_;
  std::vector<DataType> dtypes_;
  std::vector<std::string> shapes_;
  std::string output_;
  std::string budget_ = "5m";
  std::uint32_t jobs_ = 0;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_survey() { return std::make_unique<SurveyVerb>(); }

}  // namespace mlgo::cli
