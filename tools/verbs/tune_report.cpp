#include "verbs/tune_report.hpp"

#include <fmt/core.h>

#include <algorithm>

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

std::string gain_text(const tuning::Summary& summary) {
  if (summary.compared == 0) return {};
  const std::string scope =
      fmt::format("{} RHS{}, {} of {} shapes", to_string(summary.rhs),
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

}  // namespace

void TuneReport::require_a_result(bool was_interrupted) const {
  if (!cases_to_show(results).empty()) return;
  const std::string reasons =
      failures_text(results, [](const Candidate& candidate) { return !candidate.failure.empty(); });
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
  for (const Case* shown : cases_to_show(results)) {
    const Choice& winner = results.candidates()[*shown->winner].choice;
    text += fmt::format(
        "* Shape {}, {} RHS\n* Found best result {:.{}f} ms: {:.1f} GFLOPS\n* Best parameters: {}\n"
        "* As a leaf: --config '{}' --launch '{}'\n\n",
        shapes::name_of(shown->workload.shape), to_string(shown->rhs), shown->best_us / 1e3,
        shown->best_us < 100 ? 4 : 2, gflops_of(*shown), parameters_text(winner),
        to_string(winner.config), to_string(winner.launch));
  }
  text += fmt::format("* Writing a total of {} results to '{}'\n", result.rows_written, output);
  for (const RhsUse rhs : uses) text += gain_text(tuning::summarise(results, rhs));
  return text + fmt::format("* Took {}\n", duration_text(seconds));
}

std::string TuneReport::json() const {
  Json report = {{"device", device.name},
                 {"ip", device.ip},
                 {"output", output},
                 {"results_written", result.rows_written},
                 {"complete", result.complete},
                 {"seconds", seconds},
                 {"gain", Json::object()},
                 {"warnings", warnings()}};
  for (const RhsUse rhs : uses) {
    const tuning::Summary summary = tuning::summarise(results, rhs);
    if (summary.compared == 0) continue;
    report["gain"][to_string(rhs)] = {{"geomean", summary.geomean_gain},
                                      {"total_time", summary.total_gain},
                                      {"shapes", summary.compared},
                                      {"is_better", summary.is_better()}};
  }
  for (const Case& each : results.cases()) {
    if (!each.winner) continue;
    Json best = fields_of(each.workload.shape);
    best["rhs"] = to_string(each.rhs);
    best.update(fields_of(results.candidates()[*each.winner].choice));
    best["us"] = each.best_us;
    if (each.incumbent_us() != tuning::kNever) best["trees_us"] = each.incumbent_us();
    report["best"].push_back(std::move(best));
  }
  return text_of(report) + '\n';
}

std::vector<std::string> TuneReport::warnings() const {
  std::vector<std::string> warnings;
  for (const RhsUse rhs : uses) {
    const tuning::Summary summary = tuning::summarise(results, rhs);
    if (summary.unconfirmed > 0) {
      warnings.push_back(
          fmt::format("the gain for a {} RHS leaves out {} shapes, on which the trees' choice was "
                      "timed only once",
                      to_string(rhs), summary.unconfirmed));
    }
    if (summary.measured == summary.shapes) continue;
    warnings.push_back(fmt::format("{} of {} shapes have no result for a {} RHS",
                                   summary.shapes - summary.measured, summary.shapes,
                                   to_string(rhs)));
  }
  const std::string failures = failures_text(results, is_disqualified);
  if (!failures.empty())
    warnings.push_back("these candidates failed, and are never chosen:" + failures);
  const std::string unfinished = failures_text(results, is_unfinished);
  if (!unfinished.empty()) {
    warnings.push_back("these candidates are slow or hang; a longer budget would tell which:" +
                       unfinished);
  }
  if (result.greatest_drift > 1.2) {
    warnings.push_back(
        fmt::format("the device slowed by up to {:.0f}% during the run; times allow for that",
                    100 * (result.greatest_drift - 1)));
  }
  return warnings;
}

}  // namespace mlgo::cli
