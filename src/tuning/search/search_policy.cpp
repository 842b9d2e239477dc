#include "tuning/search/search_policy.hpp"

#include <algorithm>
#include <cmath>

namespace mlgo::tuning {
namespace {

// A candidate that no neighbour has tried counts as promising, so none is written off for good.
constexpr std::size_t kNeighbours = 48;
constexpr std::size_t kWitnesses = 3;
/// Neighbours are sought among this many cases on either side, which keeps the work linear.
constexpr std::size_t kWindow = 1000;
/// The benefit of the doubt for each unit of distance: 15% for a size that doubles.
constexpr double kDoubt = 0.2;
/// Below this, skipping a candidate saves too little to be worth the gap in the table.
constexpr double kCheapMicroseconds = 40;

constexpr std::size_t kLeadingLayouts = 2;
constexpr std::size_t kRivals = 3;
constexpr double kClose = 1.1;
/// A candidate this far behind has clearly lost.
constexpr double kOutrun = 1.5;
constexpr std::size_t kRepeats = 3;

double distance_between(const Shape& left, const Shape& right) {
  const auto squared_log = [](double from, double to) { return std::pow(std::log(from / to), 2); };
  return std::sqrt(squared_log(left.m, right.m) + squared_log(left.n, right.n) +
                   squared_log(left.k, right.k) + squared_log(left.b, right.b));
}

double hopeless_slowdown(Mode mode) {
  if (mode == Mode::Exhaustive) return kNever;
  return mode == Mode::Rapid ? 1.25 : 1.5;
}

}  // namespace

void SearchPolicy::choose_leading_layouts() {
  leading_layouts_ = results_.layouts_by_merit();
  leading_layouts_.resize(std::min(leading_layouts_.size(), kLeadingLayouts));
}

double SearchPolicy::time_to_beat(const Case& measured, std::size_t candidate) const {
  const std::size_t layout = results_.candidates()[candidate].layout;
  const bool leads = measured.rhs == RhsUse::Constant &&
                     std::count(leading_layouts_.begin(), leading_layouts_.end(), layout) != 0;
  return leads ? measured.best_in(layout) : measured.best_us;
}

std::vector<SearchPolicy::Neighbour> SearchPolicy::neighbours_of(std::size_t case_number,
                                                                 std::size_t least_results) const {
  const std::vector<Case>& cases = results_.cases();
  const Case& centre = cases[case_number];
  std::vector<Neighbour> neighbours;
  const std::size_t end = std::min(cases.size(), case_number + kWindow);
  for (std::size_t i = case_number - std::min(case_number, kWindow); i < end; ++i) {
    if (i == case_number || cases[i].rhs != centre.rhs || !cases[i].winner ||
        cases[i].cells.size() < least_results) {
      continue;
    }
    neighbours.push_back(
        {&cases[i], distance_between(cases[i].workload.shape, centre.workload.shape)});
  }
  const auto kept = static_cast<std::ptrdiff_t>(std::min(neighbours.size(), kNeighbours));
  std::partial_sort(
      neighbours.begin(), neighbours.begin() + kept, neighbours.end(),
      [](const auto& left, const auto& right) { return left.distance < right.distance; });
  neighbours.erase(neighbours.begin() + kept, neighbours.end());
  return neighbours;
}

SearchPolicy::Forecast SearchPolicy::forecast(std::size_t candidate,
                                              const std::vector<Neighbour>& neighbours) const {
  Forecast product{1, 1, kNever};
  std::size_t witnesses = 0;
  for (const auto& [measured, distance] : neighbours) {
    const double time_us = measured->time_of(candidate);
    if (time_us == kNever) continue;
    const double behind = time_us / time_to_beat(*measured, candidate);
    product.slowdown *= time_us / measured->best_us;
    product.likely *= behind;
    product.hopeful = std::min(product.hopeful, behind * std::exp(-kDoubt * distance));
    product.closest = std::min(product.closest, behind);
    if (++witnesses == kWitnesses) break;
  }
  if (witnesses == 0) return {};
  const double root = 1 / static_cast<double>(witnesses);
  return {std::pow(product.slowdown, root), std::pow(product.likely, root), product.hopeful, true,
          product.closest};
}

double SearchPolicy::likely_best_us(std::size_t case_number) const {
  const Case& wanted = results_.cases()[case_number];
  if (wanted.winner && wanted.cells.size() > 1) return wanted.best_us;
  std::vector<Neighbour> neighbours = neighbours_of(case_number, 2);
  if (wanted.winner) return wanted.best_us / forecast(*wanted.winner, neighbours).slowdown;
  if (neighbours.empty()) neighbours = neighbours_of(case_number, 1);
  // The least, because smaller shapes run at lower rates.
  double least_us = neighbours.empty() ? 0 : kNever;
  for (std::size_t i = 0; i < std::min(neighbours.size(), kWitnesses); ++i) {
    const Case& near = *neighbours[i].measured;
    least_us = std::min(least_us, near.best_us * shapes::flops(wanted.workload.shape) /
                                      shapes::flops(near.workload.shape));
  }
  return least_us;
}

std::vector<Prospect> SearchPolicy::prospects(std::size_t case_number) const {
  const Case& wanted = results_.cases()[case_number];
  // A case with one result has compared nothing.
  const std::vector<Neighbour> neighbours = neighbours_of(case_number, 2);
  std::vector<std::pair<double, Prospect>> ranked;
  std::vector<Prospect> untried;
  for (std::size_t number = 0; number < results_.candidates().size(); ++number) {
    const Candidate& candidate = results_.candidates()[number];
    if (candidate.rhs != wanted.rhs || candidate.state == Candidate::State::Disqualified ||
        wanted.cells.count(number) != 0) {
      continue;
    }
    const bool is_incumbent = number == wanted.incumbent;
    if (!is_incumbent && !suits_(candidate.choice, wanted.workload.shape)) continue;
    const Forecast outlook = forecast(number, neighbours);
    // The search finds many candidates, so each spreads only from shapes where it came close.
    if (!candidate.is_listed && mode_ != Mode::Exhaustive && outlook.closest > kClose) continue;
    // Where there is nothing to beat yet, anything is an advance.
    if (!is_incumbent && outlook.hopeful > hopeless_slowdown(mode_) &&
        time_to_beat(wanted, number) != kNever &&
        outlook.slowdown * wanted.best_us > kCheapMicroseconds) {
      continue;
    }
    const Prospect prospect{number, outlook.slowdown,
                            outlook.has_witness && outlook.slowdown < kOutrun};
    // The incumbent goes first, unless it may use up all that an unmeasured case gets.
    if (is_incumbent && (wanted.winner || outlook.slowdown < kOutrun)) {
      ranked.emplace_back(0, prospect);
    } else if (outlook.has_witness) {
      ranked.emplace_back(outlook.likely * outlook.hopeful, prospect);
    } else {
      untried.push_back(prospect);
    }
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& left, const auto& right) { return left.first < right.first; });
  // They take turns, or a short budget would never look beyond the first few that it tried.
  std::vector<Prospect> prospects;
  for (std::size_t i = 0; i < std::max(ranked.size(), untried.size()); ++i) {
    if (i < ranked.size()) prospects.push_back(ranked[i].second);
    if (i < untried.size()) prospects.push_back(untried[i]);
  }
  return prospects;
}

std::vector<Prospect> SearchPolicy::unconfirmed(std::size_t case_number) const {
  const Case& measured = results_.cases()[case_number];
  std::vector<Prospect> timed;
  for (const auto& [candidate, cell] : measured.cells) {
    if (cell.time_us != kNever) timed.push_back({candidate, cell.time_us / measured.best_us});
  }
  if (timed.size() < 2) return {};
  std::sort(timed.begin(), timed.end(), [](const Prospect& left, const Prospect& right) {
    return left.slowdown < right.slowdown;
  });

  std::vector<Prospect> unconfirmed;
  for (std::size_t place = 0; place < timed.size(); ++place) {
    const std::size_t candidate = timed[place].candidate;
    const Cell& cell = measured.cells.at(candidate);
    const bool matters = (place < kRivals && timed[place].slowdown < kClose) ||
                         cell.time_us == time_to_beat(measured, candidate) ||
                         (candidate == measured.incumbent && timed[place].slowdown < kOutrun);
    if (candidate == measured.incumbent && measured.incumbent_us() == kNever) {
      // However far behind it is, and first: every gain that is reported rests on its time.
      unconfirmed.insert(unconfirmed.begin(), timed[place]);
    } else if (matters && cell.careful_us.size() < kRepeats) {
      unconfirmed.push_back(timed[place]);
    }
  }
  return unconfirmed;
}

}  // namespace mlgo::tuning
