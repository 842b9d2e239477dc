#include "verbs/tune_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "cli/json.hpp"
#include "cli/progress.hpp"
#include "mlgo/error.hpp"
#include "tuning/search/summary.hpp"

namespace mlgo::cli {
namespace {

using tuning::Candidate;
using tuning::Case;

constexpr std::size_t kFewCases = 12;
constexpr std::size_t kFewReasons = 8;

double gflops_of(const Case& measured) {
  return shapes::flops(measured.workload.shape) / measured.best_us / 1e3;
}

/// Every measured case if there are few, else the one that ran at the highest rate.
std::vector<const Case*> cases_to_show(const tuning::ResultTable& results) {
  std::vector<const Case*> shown;
  for (const Case& each : results.cases()) {
    if (each.winner) shown.push_back(&each);
  }
  if (shown.size() <= kFewCases) return shown;
  return {*std::max_element(shown.begin(), shown.end(), [](const Case* left, const Case* right) {
    return gflops_of(*left) < gflops_of(*right);
  })};
}

std::string gain_text(const tuning::Summary& summary, const std::string& type) {
  if (summary.compared == 0) return {};
  const std::string scope =
      fmt::format("{}{} RHS{}, {} of {} shapes", type, to_string(summary.rhs),
                  summary.layout.empty() ? "" : " packed as " + summary.layout, summary.compared,
                  summary.shapes);
  return fmt::format("* {} the trees in use ({}): {:.2f}x in geomean, {:.2f}x in total time\n",
                     summary.is_better() ? "Gain over" : "No better than", scope,
                     summary.geomean_gain, summary.total_gain);
}

template <typename Test>
std::string failures_text(const tuning::ResultTable& results, Test is_listed) {
  std::string text;
  std::size_t count = 0;
  for (const Candidate& candidate : results.candidates()) {
    if (!is_listed(candidate) || ++count > kFewReasons) continue;
    text += fmt::format("\n  {} {} ({} RHS): {}", to_string(candidate.choice.config),
                        to_string(candidate.choice.launch), to_string(candidate.rhs),
                        candidate.failure);
  }
  if (count > kFewReasons) text += fmt::format("\n  and {} more", count - kFewReasons);
  return text;
}

bool is_disqualified(const Candidate& candidate) {
  return candidate.state == Candidate::State::Disqualified;
}

bool is_unfinished(const Candidate& candidate) {
  return candidate.state == Candidate::State::Unbuilt && candidate.unfinished_seconds > 0 &&
         !candidate.failure.empty();
}

constexpr RhsUse kUsesInOrder[] = {RhsUse::Changing, RhsUse::Constant};

/// `F16, `, to go before a use of the RHS. One type needs no name.
std::string type_text(const TuneReport& report, const TuneReport::Part& part) {
  return report.parts.size() > 1 ? to_string(part.dtype) + ", " : "";
}

/// How far the search has come.
struct Searched {
  double share = 0;            ///< Of the trials that the mode calls for.
  std::size_t candidates = 0;  ///< That were timed.
  std::size_t found = 0;       ///< Those of them that are in no list.
};

Searched searched_in(const TuneReport& report) {
  const tuning::TunerResult total = report.total();
  Searched searched{static_cast<double>(total.trials_done) /
                    static_cast<double>(total.trials_done + total.trials_left)};
  for (const TuneReport::Part& part : report.parts) {
    std::set<std::size_t> timed;
    for (const Case& each : part.results.cases()) {
      for (const auto& entry : each.cells) timed.insert(entry.first);
    }
    searched.candidates += timed.size();
    for (const std::size_t number : timed) {
      if (!part.results.candidates()[number].is_listed) ++searched.found;
    }
  }
  return searched;
}

Json gain_fields(const tuning::ResultTable& results) {
  Json gains = Json::object();
  for (const RhsUse rhs : kUsesInOrder) {
    const tuning::Summary summary = tuning::summarise(results, rhs);
    if (summary.compared == 0) continue;
    gains[to_string(rhs)] = {{"geomean", summary.geomean_gain},
                             {"total_time", summary.total_gain},
                             {"shapes", summary.compared},
                             {"is_better", summary.is_better()}};
  }
  return gains;
}

void add_warnings(const tuning::ResultTable& results, const std::string& type,
                  std::vector<std::string>& warnings) {
  for (const RhsUse rhs : kUsesInOrder) {
    const tuning::Summary summary = tuning::summarise(results, rhs);
    if (summary.unconfirmed > 0) {
      warnings.push_back(fmt::format(
          "{}the gain for a {} RHS leaves out {} shapes, on which the trees' choice was "
          "timed only once",
          type, to_string(rhs), summary.unconfirmed));
    }
    if (summary.measured == summary.shapes) continue;
    warnings.push_back(fmt::format("{}{} of {} shapes have no result for a {} RHS", type,
                                   summary.shapes - summary.measured, summary.shapes,
                                   to_string(rhs)));
  }
  const std::string failures = failures_text(results, is_disqualified);
  if (!failures.empty())
    warnings.push_back(type + "these candidates failed, and are never chosen:" + failures);
  const std::string unfinished = failures_text(results, is_unfinished);
  if (!unfinished.empty()) {
    warnings.push_back(
        type + "these candidates are slow or hang; a longer budget would tell which:" + unfinished);
  }
}

}  // namespace

tuning::TunerResult TuneReport::total() const {
  tuning::TunerResult sum{0, true};
  for (const Part& part : parts) {
    sum.rows_written += part.result.rows_written;
    sum.complete = sum.complete && part.result.complete;
    sum.greatest_drift = std::max(sum.greatest_drift, part.result.greatest_drift);
    sum.trials_done += part.result.trials_done;
    sum.trials_left += part.result.trials_left;
  }
  return sum;
}

void TuneReport::require_a_result(bool was_interrupted) const {
  std::string reasons;
  for (const Part& part : parts) {
    if (!cases_to_show(part.results).empty()) return;
    reasons += failures_text(part.results,
                             [](const Candidate& candidate) { return !candidate.failure.empty(); });
  }
  const tuning::TunerResult result = total();
  const char* cause = was_interrupted   ? "interrupted before any candidate was timed"
                      : result.complete ? "no candidate works on these shapes"
                                        : "the budget ran out before any candidate was timed";
  const std::string effect = result.rows_written == 0
                                 ? "; nothing was added to " + output
                                 : "; the same command now tries the unfinished ones last";
  throw Error(ErrorCode::Unsupported, cause + effect + reasons);
}

std::string TuneReport::text() const {
  std::string text;
  std::string gains;
  for (const Part& part : parts) {
    const std::string type = type_text(*this, part);
    for (const Case* shown : cases_to_show(part.results)) {
      const Choice& winner = part.results.candidates()[*shown->winner].choice;
      text += fmt::format(
          "* Shape {}, {}{} RHS\n* Found best result {:.{}f} ms: {:.1f} GFLOPS\n"
          "* Best parameters: {}\n* As a leaf: --config '{}' --launch '{}'\n\n",
          shapes::name_of(shown->workload.shape), type, to_string(shown->rhs), shown->best_us / 1e3,
          shown->best_us < 100 ? 4 : 2, gflops_of(*shown), parameters_text(winner),
          to_string(winner.config), to_string(winner.launch));
    }
    for (const RhsUse rhs : kUsesInOrder)
      gains += gain_text(tuning::summarise(part.results, rhs), type);
  }
  const Searched searched = searched_in(*this);
  return text + fmt::format(
                    "* Writing a total of {} results to '{}'\n{}"
                    "* Did {:.0f}% of the search: {} candidates, of which it found {} itself\n"
                    "* Took {}\n",
                    total().rows_written, output, gains, std::floor(100 * searched.share),
                    searched.candidates, searched.found, duration_text(seconds));
}

std::string TuneReport::json() const {
  const Searched searched = searched_in(*this);
  Json report = {
      {"device", device.name},
      {"ip", device.ip},
      {"driver", device.driver},
      {"pose", device.pose},
      {"output", output},
      {"results_written", total().rows_written},
      {"complete", total().complete},
      {"search",
       {{"share", searched.share}, {"candidates", searched.candidates}, {"found", searched.found}}},
      {"seconds", seconds},
      {"budget_seconds", budget_seconds},  // Null if there is none.
      {"gain", gain_fields(parts.back().results)},
      {"warnings", warnings()}};
  for (const Part& part : parts) {
    const std::string dtype = to_lower(to_string(part.dtype));
    report["gain_by_dtype"][dtype] = gain_fields(part.results);
    for (const Case& each : part.results.cases()) {
      if (!each.winner) continue;
      Json best = fields_of(each.workload.shape);
      best["dtype"] = dtype;
      best["rhs"] = to_string(each.rhs);
      best.update(fields_of(part.results.candidates()[*each.winner].choice));
      best["us"] = each.best_us;
      if (each.incumbent_us() != tuning::kNever) best["trees_us"] = each.incumbent_us();
      report["best"].push_back(std::move(best));
    }
  }
  return text_of(report) + '\n';
}

std::vector<std::string> TuneReport::warnings() const {
  std::vector<std::string> warnings;
  for (const Part& part : parts) add_warnings(part.results, type_text(*this, part), warnings);
  if (const double drift = total().greatest_drift; drift > 1.2) {
    warnings.push_back(
        fmt::format("the device slowed by up to {:.0f}% during the run; times allow for that",
                    100 * (drift - 1)));
  }
  return warnings;
}

}  // namespace mlgo::cli
