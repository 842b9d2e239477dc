#include "tuning/tuner.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "tuning/measure/drift.hpp"
#include "tuning/measure/unfinished.hpp"
#include "tuning/search/explorer.hpp"
#include "tuning/search/time_limits.hpp"

namespace mlgo::tuning {
namespace {

constexpr std::size_t kBuildsInAWave = 512;
constexpr double kBuildShare = 0.4;
constexpr double kCoverShare = 0.1;
constexpr double kScoutShare = 0.1;
constexpr double kScoutTrials = 30;
constexpr double kExploreShare = 0.8;  // Of a visit. The rest confirms its winners.
constexpr double kListShare = 0.5;     // Of a budget, before the search leaves the kernels' lists.
constexpr double kLastShare = 0.1;     // Of a budget, to confirm and spread what the search found.
constexpr std::size_t kFewestInARound = 4;
constexpr std::size_t kPatience = 16;
constexpr double kDriftSeconds = 0.5;

/// What visits to some cases ask of the budget.
struct Demand {
  double cost = 0;         ///< Seconds for one trial on each.
  double share = 0;        ///< Their claim on the spare time.
  double first_trial = 0;  ///< Seconds set aside for those that have no result yet.

  void add(const Demand& other, double sign) {
    cost += sign * other.cost;
    share += sign * other.share;
    first_trial += sign * other.first_trial;
  }
};

bool is_safer(const Prospect& left, const Prospect& right) {
  return std::pair(!left.is_proven, left.slowdown) < std::pair(!right.is_proven, right.slowdown);
}

class Tuner {
 public:
  Tuner(ResultTable& results, WorkerPool& pool, measurements::Journal& journal,
        const TunerSettings& settings)
      : results_(results),
        pool_(pool),
        journal_(journal),
        settings_(settings),
        policy_(results, settings.mode, settings.suits),
        limits_(settings.deadline - pool.now()),
        deadline_(settings.deadline) {}

  TunerResult run() {
    policy_.choose_leading_layouts();
    const std::size_t tries_left = settings_.space != nullptr ? search() : 0;
    while (has_work() && !pool_.must_stop() && build_wave(/*may_lift=*/true))
      measure_what_is_built();
    result_.trials_left = tries_left * std::min(cases().size(), Explorer::kFirstCases);
    for (std::size_t i = 0; i < cases().size(); ++i) {
      result_.trials_done += cases()[i].cells.size();
      result_.trials_left += policy_.unconfirmed(i).size() + policy_.prospects(i).size();
    }
    result_.complete = result_.trials_left == 0;
    if (!has_any_time()) {
      // The next run must not stall on the same candidates.
      const auto is_failure = [](const measurements::Row& row) {
        return unfinished_seconds_of(row) == 0;
      };
      pending_.erase(std::remove_if(pending_.begin(), pending_.end(), is_failure), pending_.end());
    }
    write_pending();
    return result_;
  }

 private:
  const std::vector<Case>& cases() const { return results_.cases(); }

  bool is_ready(std::size_t candidate) const {
    return results_.candidates()[candidate].state == Candidate::State::Ready;
  }

  bool has_any_time() const {
    return std::any_of(cases().begin(), cases().end(),
                       [](const Case& each) { return each.winner; });
  }

  bool has_work() const {
    for (std::size_t i = 0; i < cases().size(); ++i) {
      if (!policy_.unconfirmed(i).empty() || !policy_.prospects(i).empty()) return true;
    }
    return false;
  }

  bool is_over() const { return pool_.must_stop() || pool_.now() >= deadline_; }

  void measure_what_is_built() {
    cover();
    scout();
    while (sweep()) continue;
    spend_the_rest();
  }

  /// Returns how many more candidates it would have tried.
  std::size_t search() {
    const std::size_t round = std::max(kFewestInARound, 2 * settings_.builders);
    const std::size_t patience = std::max(kPatience, round);
    Explorer explorer(results_, *settings_.space, settings_.suits,
                      settings_.mode == Mode::Exhaustive ? 4 * patience : patience);
    const double budget = settings_.deadline - pool_.now();
    deadline_ = pool_.now() + kListShare * budget;
    if (has_work() && build_wave(/*may_lift=*/false)) measure_what_is_built();
    // A shape with no time at all matters more than a better kernel for the others.
    while (!is_covered() && !pool_.must_stop()) {
      deadline_ = pool_.now() + kListShare * (settings_.deadline - pool_.now());
      if (!build_wave(/*may_lift=*/false)) break;
      measure_what_is_built();
    }

    const double last_seconds = budget == kNever ? 0 : kLastShare * budget;
    for (double round_seconds = 0; is_covered() && !pool_.must_stop();) {
      const double start = pool_.now();
      if (start + round_seconds + last_seconds >= settings_.deadline) break;
      const std::vector<Proposal> proposals = explorer.propose(round);
      if (proposals.empty()) break;
      deadline_ = settings_.deadline - last_seconds;
      try_out(proposals);
      round_seconds = pool_.now() - start;
      if (budget != kNever) deadline_ = std::min(deadline_, pool_.now() + round_seconds);
      while (sweep()) continue;
    }
    deadline_ = settings_.deadline;
    if (has_any_time()) measure_what_is_built();
    return explorer.tries_left();
  }

  bool is_covered() const {
    for (std::size_t i = 0; i < cases().size(); ++i) {
      if (!cases()[i].winner && !policy_.prospects(i).empty()) return false;
    }
    return true;
  }

  void try_out(const std::vector<Proposal>& proposals) {
    std::vector<std::size_t> numbers;
    for (const auto& [choice, rhs, first_cases] : proposals) {
      const std::optional<std::size_t> known = results_.find(choice, rhs);
      numbers.push_back(known ? *known
                              : results_.add(choice, rhs, settings_.space->traits_of(choice),
                                             /*is_listed=*/false));
    }
    build(numbers, deadline_, "Exploring");
    follow_drift();
    // In the order of the cases, since each needs its weights packed.
    std::set<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t i = 0; i < proposals.size(); ++i) {
      for (const std::size_t case_number : proposals[i].cases)
        pairs.emplace(case_number, numbers[i]);
    }
    for (const auto& [case_number, candidate] : pairs) {
      measure(case_number, {candidate}, cases()[case_number].best_us, settings_.deadline);
    }
  }

  void report(std::string_view stage, std::size_t done, std::size_t total,
              double seconds_left) const {
    settings_.progress(
        {stage, done, total, std::min(seconds_left, settings_.deadline - pool_.now())});
  }

  std::vector<std::size_t> unbuilt(bool set_aside) const {
    // Most of what an earlier search found has lost, and is not needed again.
    std::set<std::size_t> wanted;
    for (std::size_t i = 0; i < cases().size() && !results_.candidates().back().is_listed; ++i) {
      for (const Prospect& each : policy_.prospects(i)) wanted.insert(each.candidate);
      for (const Prospect& each : policy_.unconfirmed(i)) wanted.insert(each.candidate);
    }
    std::vector<std::size_t> numbers;
    for (std::size_t i = 0; i < results_.candidates().size() && numbers.size() < kBuildsInAWave;
         ++i) {
      const Candidate& candidate = results_.candidates()[i];
      if (candidate.state == Candidate::State::Unbuilt &&
          (candidate.is_listed || wanted.count(i) != 0) &&
          limits_.is_set_aside(candidate) == set_aside) {
        numbers.push_back(i);
      }
    }
    return numbers;
  }

  /// Returns whether any candidate was dealt with.
  bool build_wave(bool may_lift) {
    std::vector<std::size_t> numbers = unbuilt(/*set_aside=*/false);
    if (numbers.empty() && may_lift) {
      limits_.lift();
      numbers = unbuilt(/*set_aside=*/true);
    }
    return build(numbers, pool_.now() + kBuildShare * (deadline_ - pool_.now()), "Building");
  }

  /// A kernel is built for one layout of its operands, so it is that of the most calls.
  const Workload& commonest_workload(RhsUse rhs) const {
    const auto is_rarer = [&](const Case& left, const Case& right) {
      return std::pair(left.rhs == rhs, left.count) < std::pair(right.rhs == rhs, right.count);
    };
    return std::max_element(cases().begin(), cases().end(), is_rarer)->workload;
  }

  bool build(const std::vector<std::size_t>& numbers, double until, std::string_view stage) {
    std::vector<Trial> trials;
    for (const std::size_t number : numbers) {
      const Candidate& candidate = results_.candidates()[number];
      trials.push_back(
          limits_.for_build({candidate.choice, candidate.rhs, commonest_workload(candidate.rhs)}));
    }
    const double start = pool_.now();
    std::size_t done = 0;
    bool any_works = false;
    bool any_is_unfinished = false;
    const auto note = [&](std::size_t position, const Outcome& outcome) {
      if (outcome.status == Status::Ok) {
        results_.set_ready(numbers[position]);
        any_works = true;
      } else {
        record(0, numbers[position], outcome);
        any_is_unfinished |= outcome.unfinished_seconds > 0;
      }
      const double left = static_cast<double>(trials.size()) / static_cast<double>(++done) - 1;
      report(stage, done, trials.size(),
             std::min((pool_.now() - start) * left, std::max(0.0, until - pool_.now())));
    };
    pool_.verify(trials, note,
                 [&] { return any_works ? pool_.now() >= until : any_is_unfinished; });
    if (any_is_unfinished && !any_works) limits_.double_them();
    return done > 0;
  }

  void cover() {
    const double start = pool_.now();
    const double until = start + kCoverShare * (settings_.deadline - start);
    for (std::size_t i = 0; i < cases().size() && pool_.now() < until && !pool_.must_stop(); ++i) {
      if (cases()[i].winner) continue;
      follow_drift();
      take_first_time(i, until);
      const double left = static_cast<double>(cases().size()) / static_cast<double>(i + 1) - 1;
      report("Covering", i + 1, cases().size(),
             std::min((pool_.now() - start) * left, until - pool_.now()));
    }
  }

  /// If the budget is too short to cover the cases so, the trees in use may be far too slow. The
  /// largest cases that can be explored cheaply then find faster candidates for the rest.
  void scout() {
    const auto has_time = [](const Case& each) { return each.winner; };
    if (settings_.deadline == kNever || std::all_of(cases().begin(), cases().end(), has_time))
      return;
    const double seconds = kScoutShare * (settings_.deadline - pool_.now());
    const double until = pool_.now() + seconds;
    for (std::size_t i = cases().size(); i-- > 0 && pool_.now() < until && !pool_.must_stop();) {
      if (cost_of(cases()[i].best_us) < seconds / kScoutTrials) visit(i, until - pool_.now());
    }
  }

  void take_first_time(std::size_t case_number, double until) {
    std::vector<Prospect> prospects = policy_.prospects(case_number);
    // This result may stay the only one, so it is no time to gamble.
    std::stable_partition(prospects.begin(), prospects.end(),
                          [](const Prospect& prospect) { return prospect.is_proven; });
    const double likely_best_us = policy_.likely_best_us(case_number);
    for (const Prospect& prospect : prospects) {
      if (cases()[case_number].winner) return;
      measure(case_number, prospect, likely_best_us, until);
    }
  }

  /// Seconds to measure a candidate whose one run takes `time_us`.
  double cost_of(double time_us) const { return (3 * settings_.batch_us + 2 * time_us) / 1e6; }

  bool is_worth_a_visit(std::size_t case_number) const {
    const auto any_ready = [&](const std::vector<Prospect>& prospects) {
      return std::any_of(prospects.begin(), prospects.end(),
                         [&](const Prospect& prospect) { return is_ready(prospect.candidate); });
    };
    return any_ready(policy_.unconfirmed(case_number)) || any_ready(policy_.prospects(case_number));
  }

  /// Returns whether anything was measured.
  bool sweep() {
    policy_.choose_leading_layouts();
    std::vector<std::pair<std::size_t, Demand>> stops;
    Demand left;
    for (std::size_t i = 0; i < cases().size() && !is_over(); ++i) {
      if (!is_worth_a_visit(i)) continue;
      const double cost = cost_of(policy_.likely_best_us(i));
      const Demand demand{cost, std::sqrt(cases()[i].weight() * cost),
                          cases()[i].winner ? 0 : cost};
      stops.emplace_back(i, demand);
      left.add(demand, 1);
    }

    const std::size_t before = trials_;
    const double start = pool_.now();
    const std::size_t review_every = std::max<std::size_t>(8, stops.size() / 64);
    double cost_done = 0;
    for (std::size_t i = 0; i < stops.size() && !is_over(); ++i) {
      const auto& [case_number, demand] = stops[i];
      // What is set aside is only an estimate, and must not starve the cases that could refine it.
      const double seconds_left = deadline_ - pool_.now();
      const double spare = std::max(seconds_left - 2 * left.first_trial, seconds_left / 8);
      visit(case_number, spare * demand.share / std::max(left.share, demand.share));
      if ((i + 1) % review_every == 0) policy_.choose_leading_layouts();
      left.add(demand, -1);
      cost_done += demand.cost;
      report(has_swept_ ? "Refining" : "Measuring", i + 1, stops.size(),
             (pool_.now() - start) * std::max(left.cost, 0.0) / cost_done);
    }
    has_swept_ = true;
    return trials_ > before;
  }

  /// No case's share pays for a trial any more, so what is left goes where the user's time goes.
  void spend_the_rest() {
    if (settings_.deadline == kNever) return;
    const auto weight = [&](std::size_t i) {
      return cases()[i].winner ? cases()[i].weight() * cases()[i].best_us : 0;
    };
    std::vector<std::size_t> order(cases().size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t left, std::size_t right) {
      return weight(left) > weight(right);
    });
    for (const std::size_t i : order) {
      if (is_over()) return;
      if (is_worth_a_visit(i)) visit(i, deadline_ - pool_.now());
    }
  }

  void visit(std::size_t case_number, double seconds) {
    follow_drift();
    const Case& visited = cases()[case_number];
    if (!visited.winner) take_first_time(case_number, settings_.deadline);
    const double start = pool_.now();
    const double likely_best_us = policy_.likely_best_us(case_number);
    std::vector<Prospect> prospects = policy_.prospects(case_number);
    // The safest bet goes early, in case there is time for little else.
    const auto safest = std::min_element(prospects.begin(), prospects.end(), is_safer);
    if (safest != prospects.end()) std::rotate(prospects.begin(), safest, safest + 1);
    for (const Prospect& prospect : prospects) {
      const double best_us = visited.cells.size() > 1 ? visited.best_us : likely_best_us;
      measure(case_number, prospect, best_us, start + kExploreShare * seconds);
    }
    // Rivals take turns, so that a disturbance does not fall on one of them alone.
    for (std::size_t before = 0; before != trials_;) {
      before = trials_;
      for (const Prospect& prospect : policy_.unconfirmed(case_number)) {
        measure(case_number, prospect, visited.best_us, start + seconds);
      }
    }
  }

  /// Does nothing if the trial would not end in time.
  void measure(std::size_t case_number, const Prospect& prospect, double best_us, double until) {
    const Case& measured = cases()[case_number];
    const Candidate& candidate = results_.candidates()[prospect.candidate];
    const double expected_us = prospect.slowdown * best_us;
    if (!is_ready(prospect.candidate) || pool_.now() + cost_of(expected_us) >= until) return;

    const double to_beat_us = policy_.time_to_beat(measured, prospect.candidate);
    const bool needs_care = to_beat_us == kNever || prospect.candidate == measured.incumbent ||
                            measured.cells.count(prospect.candidate) != 0;
    const double drift = drift_.slowdown();
    std::optional<Outcome> outcome = pool_.measure(
        limits_.for_timing({candidate.choice, candidate.rhs, measured.workload,
                            needs_care ? 0 : to_beat_us * drift, expected_us * drift}));
    if (!outcome) return;
    ++trials_;
    outcome->time_us /= drift;
    record(case_number, prospect.candidate, *outcome, drift);
    if (outcome->status == Status::Ok) write_pending();
  }

  void record(std::size_t case_number, std::size_t candidate, const Outcome& outcome,
              double drift = 1) {
    results_.record(case_number, candidate, outcome);
    pending_.push_back(results_.row_for(case_number, candidate, outcome));
    pending_.back().drift = drift;
    if (result_.rows_written > 0) write_pending();
  }

  void write_pending() {
    journal_.append(pending_);
    result_.rows_written += pending_.size();
    pending_.clear();
  }

  void follow_drift() {
    if (pool_.now() < next_drift_check_) return;
    if (!reference_ || !is_ready(*reference_)) choose_reference();
    if (!reference_) return;
    const Candidate& candidate = results_.candidates()[*reference_];
    const Workload workload{settings_.reference_shape, cases().front().workload.dtype};
    const double start = pool_.now();
    do {
      const std::optional<Outcome> outcome =
          pool_.measure(limits_.for_timing({candidate.choice, candidate.rhs, workload}));
      if (!outcome) return;
      if (outcome->status != Status::Ok) {
        if (measurements::disqualifies(outcome->status) || outcome->unfinished_seconds > 0) {
          record(0, *reference_, *outcome);
        }
        break;
      }
      drift_.add(outcome->time_us);
    } while (!drift_.has_baseline());
    result_.greatest_drift = std::max(result_.greatest_drift, drift_.slowdown());
    next_drift_check_ = pool_.now() + std::clamp(20 * (pool_.now() - start), kDriftSeconds, 5.0);
  }

  void choose_reference() {
    reference_.reset();
    drift_ = {};
    for (std::size_t i = 0; i < results_.candidates().size() && !reference_; ++i) {
      if (is_ready(i) &&
          settings_.suits(results_.candidates()[i].choice, settings_.reference_shape)) {
        reference_ = i;
      }
    }
  }

  ResultTable& results_;
  WorkerPool& pool_;
  measurements::Journal& journal_;
  const TunerSettings& settings_;
  SearchPolicy policy_;
  TimeLimits limits_;
  double deadline_;  ///< Of the stage at hand.

  TunerResult result_;
  std::vector<measurements::Row> pending_;
  std::size_t trials_ = 0;
  bool has_swept_ = false;

  Drift drift_;
  std::optional<std::size_t> reference_;
  double next_drift_check_ = 0;
};

}  // namespace

TunerResult tune(ResultTable& results, WorkerPool& pool, measurements::Journal& journal,
                 const TunerSettings& settings) {
  return Tuner(results, pool, journal, settings).run();
}

}  // namespace mlgo::tuning
