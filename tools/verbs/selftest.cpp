#include "verbs/selftest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "cli/device_trees.hpp"
#include "cli/json.hpp"
#include "cli/progress.hpp"
#include "gemm/choice_traits.hpp"
#include "gemm/plan/fallbacks.hpp"
#include "gemm/run/step.hpp"
#include "measurements/format.hpp"
#include "tuning/measure/trial_runner.hpp"
#include "verbs/worker.hpp"

namespace mlgo::cli {
namespace {

using tuning::Outcome;
using tuning::Status;
using tuning::Trial;

/// What a runtime would run in a leaf's place, as far as is known without building it.
Choice as_planned(Choice leaf, const kernels::Target& target) {
  if (!kernels::ptx_is_allowed()) leaf = kernels::portable_fallback_of(leaf, target.types);
  return gemm::nearest_supported(leaf, target).value_or(leaf);
}

void add_new(std::vector<Trial>& trials, const Trial& trial) {
  const auto is_same = [&](const Trial& known) {
    return known.choice == trial.choice && known.rhs == trial.rhs;
  };
  if (std::none_of(trials.begin(), trials.end(), is_same)) trials.push_back(trial);
}

class Selftest {
 public:
  Selftest(DeviceOptions options, std::uint32_t jobs, double patience,
           std::vector<RhsUse> uses = {RhsUse::Changing, RhsUse::Constant})
      : options_(std::move(options)), jobs_(jobs), uses_(std::move(uses)), patience_(patience) {}

  SelftestReport run() {
    const double start = tuning::wall_seconds();
    const Device device = find_device(options_.runtime.device);
    const auto trees = trees_for(device, options_.runtime.mlgo_file);
    verify(device, *trees);

    const bool passed = failed_ == 0 && passed_ > 0;
    const std::string origin = origin_of(*trees, options_.dtype);
    const Json json{{"version", MLGO_VERSION},
                    {"device", device.name},
                    {"ip", device.ip},
                    {"pose", device.pose},
                    {"platform", device.platform},
                    {"driver", device.driver},
                    {"dtype", to_string(options_.dtype)},
                    {"heuristics", origin},
                    {"passed", passed_},
                    {"failed", failed_},
                    {"leaves", leaves_}};
    const std::string text = fmt::format(
        "mlgo {}\nDevice: {} ({}, {}){}\nDriver: {} {}\nHeuristics: {}\n{}"
        "{}: {} {} leaves are right on {} ragged shapes, {} failed and {} are passed over, in "
        "{}\n",
        MLGO_VERSION, device.name, device.ip, device.family,
        device.pose.empty() ? "" : ", posing as " + device.pose, device.platform, device.driver,
        origin, details_, passed ? "PASSED" : "FAILED", passed_, to_string(options_.dtype),
        tuning::ragged_shapes().size(), failed_, leaves_.size() - passed_ - failed_,
        duration_text(tuning::wall_seconds() - start));
    return {passed, json, text};
  }

 private:
  void verify(const Device& device, const selection::Selector& trees) {
    const kernels::Target target{device, types::types_of(options_.dtype)};
    std::vector<Trial> leaves;
    for (const RhsUse rhs : uses_for(options_.dtype, uses_)) {
      for (const Choice& leaf : trees.leaves(options_.dtype, rhs)) {
        add_new(leaves, {as_planned(leaf, target), rhs, {{}, options_.dtype}});
      }
    }
    std::vector<Trial> trials;
    for (const Trial& trial : leaves) {
      // The runtime would pass over such a leaf too.
      if (const auto objection = kernels::why_unsupported(trial.choice, target)) {
        note(trial, {Status::Refused, *objection});
      } else {
        trials.push_back(trial);
      }
    }
    tuning::ProcessPool::Settings settings = pool_settings(options_, device, jobs_);
    settings.patience_seconds *= patience_;
    tuning::ProcessPool pool(settings);
    while (!trials.empty()) trials = verify_once(pool, trials, target);
  }

  /// Returns what takes the place of those whose groups were too large for the built kernel.
  std::vector<Trial> verify_once(tuning::ProcessPool& pool, const std::vector<Trial>& trials,
                                 const kernels::Target& target) {
    ProgressLine progress;
    const double start = pool.now();
    std::size_t done = 0;
    std::vector<Trial> again;
    const auto report = [&](std::size_t position, const Outcome& outcome) {
      Trial trial = trials[position];
      const auto smaller = gemm::GroupTooLarge::is_message(outcome.reason)
                               ? gemm::with_smaller_group(trial.choice, target)
                               : std::nullopt;
      if (smaller) {
        trial.choice = *smaller;
        add_new(again, trial);
      } else {
        note(trial, outcome);
      }
      const double left = static_cast<double>(trials.size()) / static_cast<double>(++done) - 1;
      progress.show("Verifying", done, trials.size(), (pool.now() - start) * left);
    };
    pool.verify(trials, report, [] { return false; });
    if (done < trials.size()) throw Error(ErrorCode::Io, "interrupted");
    return again;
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
  std::uint32_t jobs_;
  std::vector<RhsUse> uses_;
  double patience_;

  std::size_t passed_ = 0;
  std::size_t failed_ = 0;
  Json leaves_ = Json::array();
  std::string details_;
};

class SelftestVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    options_.declare(command);
    declare_rhs_uses(command, uses_);
    add_jobs(command, jobs_);
    add_parsed(
        command, "--patience",
        [this](const std::string& text) {
          patience_ = parse_amount(text);
          if (patience_ == 0) throw UsageError("expected a number above zero");
        },
        "Multiplies the two minutes after which a leaf has hung, for a slow driver")
        ->type_name("X");
    add_json(command, json_);
  }

  ExitStatus run() override {
    const SelftestReport report = Selftest(options_, jobs_, patience_, uses_).run();
    std::cout << (json_ ? text_of(report.json) + '\n' : report.text);
    return report.passed ? kDone : kFailed;
  }

 private:
  DeviceOptions options_;
  std::vector<RhsUse> uses_;
  std::uint32_t jobs_ = 0;
  double patience_ = 1;
  bool json_ = false;
};

}  // namespace

SelftestReport run_selftest(const DeviceOptions& options, std::uint32_t jobs) {
  return Selftest(options, jobs, 1).run();
}

std::unique_ptr<Verb> make_selftest() { return std::make_unique<SelftestVerb>(); }

}  // namespace mlgo::cli
