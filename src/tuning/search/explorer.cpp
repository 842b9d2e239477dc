#include "tuning/search/explorer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "tuning/search/forest.hpp"

namespace mlgo::tuning {
namespace {

constexpr std::size_t kWalks = 1200;
constexpr std::size_t kFocusCases = 48;
constexpr std::size_t kMostSamples = 20'000;
/// Beyond this slowdown, the model need not tell candidates apart.
constexpr double kWorstSlowdown = 3;

// The spread of a log time about a tree's estimate, and what each octave adds to it that lies
// between the candidate and the nearest measured one.
constexpr double kLeastSpread = 0.04;
constexpr double kSpreadPerOctave = 0.02;
constexpr double kMostOctaves = 8;
constexpr double kImportanceWeight = 8;

// What is believed of a candidate before any measurement, as factors on its expected gain.
constexpr double kListedPrior = 3;
constexpr double kRaggedPrior = 0.2;
constexpr double kOtherLayoutPrior = 0.25;

// A candidate has gained if it beat all before it by this much on some cases, and by that much in
// the weighted geomean.
constexpr double kRealLead = 1.03;
constexpr double kRealGain = 1.005;

constexpr RhsUse kBothUses[] = {RhsUse::Changing, RhsUse::Constant};

/// Between a case's count alone and all of its time, as with its share of the budget.
double stake_in(const Case& each) { return std::sqrt(each.weight() * each.best_us); }

std::vector<float> pair_features(const Geometry& geometry, const Case& each) {
  const auto [m, n, k, b] = each.workload.shape;
  const double down = std::ceil(m / geometry.rows);
  const double across = std::ceil(n / geometry.columns);
  std::vector<float> features = geometry.features;
  for (const double size :
       {1.0 * m, 1.0 * n, 1.0 * k, 1.0 * b, shapes::flops(each.workload.shape), m / geometry.rows,
        n / geometry.columns, m / (down * geometry.rows), n / (across * geometry.columns),
        down * across * b * geometry.splits, k / (geometry.depth * geometry.splits)}) {
    features.push_back(static_cast<float>(std::log2(size)));
  }
  features.push_back(each.rhs == RhsUse::Constant ? 1 : 0);
  return features;
}

/// The mean of max(0, -x) for a normal x.
double expected_lead(double mean, double spread) {
  constexpr double kRootOfTwoPi = 2.5066282746;
  const double z = -mean / spread;
  return spread * (std::exp(-z * z / 2) / kRootOfTwoPi + z * std::erfc(-z / std::sqrt(2.0)) / 2);
}

/// One round's model of the table.
class Model {
 public:
  Model(const ResultTable& results, const Space& space, Random& random) {
    std::vector<Geometry> geometries;
    for (const Candidate& each : results.candidates()) {
      geometries.push_back(space.geometry_of(each.choice));
    }
    std::size_t cells = 0;
    for (const Case& each : results.cases()) cells += each.cells.size();
    std::set<std::size_t> timed;
    std::vector<Forest::Sample> samples;
    for (const Case& each : results.cases()) {
      for (const auto& [candidate, cell] : each.cells) {
        if (!each.winner || each.cells.size() < 2 || random.below(cells) >= kMostSamples) continue;
        const double slowdown = std::min(cell.time_us / each.best_us, kWorstSlowdown);
        samples.push_back(
            {pair_features(geometries[candidate], each), static_cast<float>(std::log(slowdown))});
        timed.insert(candidate);
      }
    }
    // What fails is as bad as can be, and so may be what is like it.
    for (std::size_t i = 0; i < geometries.size() && !samples.empty(); ++i) {
      const Candidate& candidate = results.candidates()[i];
      const bool has_failed =
          candidate.state == Candidate::State::Disqualified || candidate.unfinished_seconds > 0;
      for (std::size_t copy = 0; has_failed && copy < Explorer::kFirstCases; ++copy) {
        const Case& any = results.cases()[random.below(results.cases().size())];
        samples.push_back(
            {pair_features(geometries[i], any), static_cast<float>(std::log(kWorstSlowdown))});
      }
    }
    for (const std::size_t candidate : timed) known_.push_back(geometries[candidate]);
    if (samples.empty()) return;
    forest_.emplace(samples, random);
    // A step is a risk along a feature that has been seen to matter, or has hardly been varied.
    for (std::size_t i = 0; i < known_[0].features.size(); ++i) {
      std::set<float> values;
      for (const Geometry& known : known_) values.insert(known.features[i]);
      weights_.push_back(kImportanceWeight * forest_->importance(i) +
                         1 / static_cast<double>(values.size()));
    }
  }

  double spread_of(const Geometry& geometry) const {
    double nearest = kMostOctaves;
    for (const Geometry& known : known_) {
      double octaves = 0;
      for (std::size_t i = 0; i < known.features.size(); ++i) {
        // Even a small step can cross a register or cache limit, hence the root.
        octaves += weights_[i] * std::sqrt(std::abs(known.features[i] - geometry.features[i]));
      }
      nearest = std::min(nearest, octaves);
    }
    return kLeastSpread + kSpreadPerOctave * nearest;
  }

  /// In the logarithm of the case's best time.
  double expected_gain(const Geometry& geometry, double spread, const Case& each) const {
    if (!forest_) return expected_lead(0, spread);
    const std::vector<float> estimates = forest_->estimates(pair_features(geometry, each));
    double sum = 0;
    for (const float estimate : estimates) sum += expected_lead(estimate, spread);
    return sum / static_cast<double>(estimates.size());
  }

 private:
  std::optional<Forest> forest_;
  std::vector<Geometry> known_;
  std::vector<double> weights_;  ///< Of each feature, in the distance between two candidates.
};

/// A sample of the measured cases, in which those with a high stake are likely to be.
std::vector<std::size_t> focus_of(const ResultTable& results, const std::set<RhsUse>& uses,
                                  Random& random) {
  std::vector<std::pair<double, std::size_t>> drawn;
  for (std::size_t i = 0; i < results.cases().size(); ++i) {
    const Case& each = results.cases()[i];
    if (!each.winner || uses.count(each.rhs) == 0) continue;
    drawn.emplace_back(-std::log(1 - random.fraction()) / stake_in(each), i);
  }
  std::sort(drawn.begin(), drawn.end());
  std::vector<std::size_t> focus;
  for (std::size_t i = 0; i < std::min(drawn.size(), kFocusCases); ++i) {
    focus.push_back(drawn[i].second);
  }
  return focus;
}

struct Option {
  Choice choice;
  RhsUse rhs;
  double prior;
  std::vector<double> gains{};  ///< On each case of the focus.
};

std::vector<Option> options_for(const ResultTable& results, const Space& space,
                                const std::vector<std::size_t>& focus, Random& random) {
  std::vector<Option> options;
  for (const Candidate& each : results.candidates()) {
    if (each.is_listed && each.state == Candidate::State::Unbuilt && each.unfinished_seconds == 0) {
      options.push_back({each.choice, each.rhs, kListedPrior});
    }
  }
  std::set<std::string> seen;
  for (std::size_t walk = 0; walk < kWalks; ++walk) {
    // Two walks in three start from a winner. The others keep the whole space within reach.
    const std::size_t start = walk % 3 == 2
                                  ? random.below(results.candidates().size())
                                  : *results.cases()[focus[random.below(focus.size())]].winner;
    const Candidate& centre = results.candidates()[start];
    const std::optional<Choice> choice = space.draw_near(centre.choice, centre.rhs, random);
    if (choice && !results.find(*choice, centre.rhs) &&
        seen.insert(name_of(*choice, centre.rhs)).second) {
      options.push_back({*choice, centre.rhs, 1});
    }
  }
  return options;
}

std::string leading_layout(const ResultTable& results) {
  const std::size_t best = results.layouts_by_merit().front();
  for (const Candidate& each : results.candidates()) {
    if (each.layout == best) return each.traits.rhs_layout;
  }
  return {};
}

/// Takes the option with the most to gain. Its cases then count for less, so that the next serves
/// other ones.
std::optional<Proposal> take_best(std::vector<Option>& options, std::vector<double>& stakes,
                                  const std::vector<std::size_t>& focus) {
  const auto worth = [&](const Option& option) {
    return option.prior *
           std::inner_product(stakes.begin(), stakes.end(), option.gains.begin(), 0.0);
  };
  const auto best = std::max_element(
      options.begin(), options.end(),
      [&](const Option& left, const Option& right) { return worth(left) < worth(right); });
  if (best == options.end() || worth(*best) <= 0) return std::nullopt;

  std::vector<std::pair<double, std::size_t>> ranked;
  const double most = *std::max_element(best->gains.begin(), best->gains.end());
  for (std::size_t i = 0; i < focus.size(); ++i) {
    if (best->gains[i] > 0) ranked.emplace_back(-best->gains[i] * stakes[i], focus[i]);
    stakes[i] *= 1 - best->gains[i] / most / 2;
  }
  std::sort(ranked.begin(), ranked.end());
  Proposal proposal{best->choice, best->rhs};
  for (std::size_t i = 0; i < std::min(ranked.size(), Explorer::kFirstCases); ++i) {
    proposal.cases.push_back(ranked[i].second);
  }
  options.erase(best);
  return proposal;
}

}  // namespace

std::size_t Explorer::tries_left(RhsUse rhs) const {
  const std::vector<Candidate>& candidates = results_.candidates();
  std::vector<double> gains(candidates.size());
  double stakes = 0;
  for (const Case& each : results_.cases()) {
    if (each.rhs != rhs || !each.winner) continue;
    stakes += stake_in(each);
    double best_us = kNever;
    for (const auto& [candidate, cell] : each.cells) {
      if (best_us != kNever && cell.time_us * kRealLead < best_us) {
        gains[candidate] += stake_in(each) * std::log(best_us / cell.time_us);
      }
      best_us = std::min(best_us, cell.time_us);
    }
  }
  if (stakes == 0 || has_run_dry_) return 0;
  // All this follows from the table, so a run that resumes ends where the first would have.
  std::size_t in_vain = 0;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (candidates[i].rhs != rhs || candidates[i].is_listed) continue;
    in_vain = gains[i] > stakes * std::log(kRealGain) ? 0 : in_vain + 1;
  }
  return patience_ - std::min(patience_, in_vain);
}

std::size_t Explorer::tries_left() const {
  return tries_left(RhsUse::Changing) + tries_left(RhsUse::Constant);
}

std::vector<Proposal> Explorer::propose(std::size_t count) {
  std::set<RhsUse> uses;
  for (const RhsUse rhs : kBothUses) {
    if (tries_left(rhs) > 0) uses.insert(rhs);
  }
  if (uses.empty()) return {};

  Random random(results_.candidates().size());
  const Model model(results_, space_, random);
  const std::vector<std::size_t> focus = focus_of(results_, uses, random);
  const std::string layout = leading_layout(results_);
  std::vector<Option> options = options_for(results_, space_, focus, random);
  for (Option& option : options) {
    const Geometry geometry = space_.geometry_of(option.choice);
    if (!geometry.fills_lanes) option.prior *= kRaggedPrior;
    if (option.rhs == RhsUse::Constant && space_.layout_of(option.choice) != layout) {
      option.prior *= kOtherLayoutPrior;
    }
    const std::optional<std::size_t> number = results_.find(option.choice, option.rhs);
    const double spread = model.spread_of(geometry);
    for (const std::size_t case_number : focus) {
      const Case& each = results_.cases()[case_number];
      const bool is_open = each.rhs == option.rhs && suits_(option.choice, each.workload.shape) &&
                           !(number && each.cells.count(*number) != 0);
      option.gains.push_back(is_open ? model.expected_gain(geometry, spread, each) : 0);
    }
  }

  std::vector<double> stakes;
  stakes.reserve(focus.size());
  for (const std::size_t case_number : focus) {
    stakes.push_back(stake_in(results_.cases()[case_number]));
  }
  std::vector<Proposal> proposals;
  while (proposals.size() < count) {
    std::optional<Proposal> next = take_best(options, stakes, focus);
    if (!next) break;
    proposals.push_back(std::move(*next));
  }
  has_run_dry_ = proposals.empty();
  return proposals;
}

}  // namespace mlgo::tuning
