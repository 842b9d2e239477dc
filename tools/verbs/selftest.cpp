#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "cli/device_trees.hpp"
#include "cli/json.hpp"
#include "cli/progress.hpp"
#include "gemm/choice_traits.hpp"
#include "gemm/plan/probes.hpp"
#include "measurements/format.hpp"
#include "tuning/measure/trial_runner.hpp"
#include "verbs/worker.hpp"

namespace mlgo::cli {
namespace {

using tuning::Outcome;
using tuning::Status;
using tuning::Trial;

/// The distinct leaves, as a runtime would run them.
std::vector<Choice> choices_in(const selection::Selector& trees, DataType dtype, RhsUse rhs) {
  std::vector<Choice> choices;
  for (const Choice& leaf : trees.leaves(dtype, rhs)) {
    const Choice choice = kernels::ptx_is_allowed()
                              ? leaf
                              : kernels::portable_fallback_of(leaf, types::types_of(dtype));
    if (std::count(choices.begin(), choices.end(), choice) == 0) choices.push_back(choice);
  }
  return choices;
}

class SelftestVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    options_.declare(command);
    add_jobs(command, jobs_);
    add_json(command, json_);
  }

  ExitStatus run() override {
    const double start = tuning::wall_seconds();
    const Device device = find_device(options_.runtime.device);
    const auto trees = trees_for(device, options_.runtime.mlgo_file);
    verify(device, *trees);

    const bool passed = failed_ == 0 && passed_ > 0;
    const std::string origin = origin_of(*trees, options_.dtype);
    if (json_) {
      std::cout << text_of({{"version", MLGO_VERSION},
                            {"device", device.name},
                            {"ip", device.ip},
                            {"platform", device.platform},
                            {"driver", device.driver},
                            {"dtype", to_string(options_.dtype)},
                            {"heuristics", origin},
                            {"passed", passed_},
                            {"failed", failed_},
                            {"leaves", leaves_}})
                << '\n';
    } else {
      std::cout << fmt::format(
          "mlgo {}\nDevice: {} ({}, {})\nDriver: {} {}\nHeuristics: {}\n{}"
          "{}: {} {} leaves are right on {} ragged shapes, {} failed and {} are passed over, in "
          "{}\n",
          MLGO_VERSION, device.name, device.ip, device.family, device.platform, device.driver,
          origin, details_, passed ? "PASSED" : "FAILED", passed_, to_string(options_.dtype),
          tuning::ragged_shapes().size(), failed_, leaves_.size() - passed_ - failed_,
          duration_text(tuning::wall_seconds() - start));
    }
    return passed ? kDone : kFailed;
  }

 private:
  void verify(const Device& device, const selection::Selector& trees) {
    std::vector<Trial> trials;
    for (const RhsUse rhs : uses_for(options_.dtype)) {
      for (const Choice& choice : choices_in(trees, options_.dtype, rhs)) {
        const Trial trial{choice, rhs, {{}, options_.dtype}};
        // The runtime would pass over such a leaf too.
        if (const auto objection =
                kernels::why_unsupported(choice, {device, types::types_of(options_.dtype)})) {
          note(trial, {Status::Refused, *objection});
        } else {
          trials.push_back(trial);
        }
      }
    }

    ProgressLine progress;
    tuning::ProcessPool pool(pool_settings(options_, device, jobs_));
    const double start = pool.now();
    std::size_t done = 0;
    const auto report = [&](std::size_t position, const Outcome& outcome) {
      note(trials[position], outcome);
      const double left = static_cast<double>(trials.size()) / static_cast<double>(++done) - 1;
      progress.show("Verifying", done, trials.size(), (pool.now() - start) * left);
    };
    pool.verify(trials, report, [] { return false; });
    if (done < trials.size()) throw Error(ErrorCode::Io, "interrupted");
  }

  void note(const Trial& trial, const Outcome& outcome) {
    const std::string status = measurements::to_string(outcome.status);
    leaves_.push_back(fields_of(trial.choice));
    leaves_.back().update(
        {{"rhs", to_string(trial.rhs)}, {"status", status}, {"reason", outcome.reason}});
    if (measurements::disqualifies(outcome.status)) ++failed_;
    if (outcome.status == Status::Ok) {
      ++passed_;
    } else {
      details_ += fmt::format("{}: {} {} ({} RHS): {}\n", status, to_string(trial.choice.config),
                              to_string(trial.choice.launch), to_string(trial.rhs), outcome.reason);
    }
  }

  DeviceOptions options_;
  std::uint32_t jobs_ = 0;
  bool json_ = false;

  std::size_t passed_ = 0;
  std::size_t failed_ = 0;
  Json leaves_ = Json::array();
  std::string details_;
};

}  // namespace

std::unique_ptr<Verb> make_selftest() { return std::make_unique<SelftestVerb>(); }

}  // namespace mlgo::cli
