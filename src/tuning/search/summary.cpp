#include "tuning/search/summary.hpp"

#include <algorithm>
#include <cmath>

namespace mlgo::tuning {

Summary summarise(const ResultTable& results, RhsUse rhs) {
  Summary summary{rhs};
  const std::vector<std::size_t> layouts = results.layouts_by_merit();
  const bool shares_layout = rhs == RhsUse::Constant && !layouts.empty();
  double weight = 0;
  double log_gain = 0;
  double incumbents_us = 0;
  double winners_us = 0;
  for (const Case& each : results.cases()) {
    if (each.rhs != rhs) continue;
    ++summary.shapes;
    if (!each.winner) continue;
    ++summary.measured;
    const double winner_us = shares_layout ? each.best_in(layouts.front()) : each.best_us;
    const double incumbent_us = each.incumbent_us();
    if (incumbent_us == kNever && each.incumbent && each.time_of(*each.incumbent) != kNever) {
      ++summary.unconfirmed;
    }
    if (winner_us == kNever || incumbent_us == kNever) continue;
    ++summary.compared;
    weight += each.weight();
    log_gain += each.weight() * std::log(incumbent_us / winner_us);
    incumbents_us += each.weight() * incumbent_us;
    winners_us += each.weight() * winner_us;
  }
  if (summary.compared > 0) {
    summary.geomean_gain = std::exp(log_gain / weight);
    summary.total_gain = incumbents_us / winners_us;
  }
  for (const Candidate& candidate : results.candidates()) {
    if (shares_layout && candidate.layout == layouts.front())
      summary.layout = candidate.traits.rhs_layout;
  }
  return summary;
}

}  // namespace mlgo::tuning
