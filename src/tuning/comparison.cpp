#include "tuning/comparison.hpp"

#include <array>

#include "measurements/format.hpp"

namespace mlgo::tuning {
namespace {

std::size_t losses_in(const Comparison& comparison) {
  std::size_t losses = 0;
  for (std::size_t i = 0; i < comparison.after_us.size(); ++i) {
    if (comparison.after_us[i] >= comparison.before_us[i]) ++losses;
  }
  return losses;
}

bool time_both(Comparison& comparison, std::size_t first, WorkerPool& pool) {
  std::array<double, 2> times_us{};
  for (const std::size_t side : {first, 1 - first}) {
    const Choice& choice = side == 0 ? comparison.before : comparison.after;
    Trial trial{choice, comparison.rhs, comparison.workload};
    trial.takes_least = true;
    const std::optional<Outcome> outcome = pool.measure(trial);
    if (!outcome) return false;
    if (outcome->status != Status::Ok) {
      comparison.failure = to_string(choice.config) + " " + to_string(choice.launch) + ": " +
                           measurements::to_string(outcome->status) + ": " + outcome->reason;
      comparison.is_faulty = side == 1 && measurements::disqualifies(outcome->status);
      return true;
    }
    times_us[side] = outcome->time_us;
  }
  comparison.before_us.push_back(times_us[0]);
  comparison.after_us.push_back(times_us[1]);
  return true;
}

}  // namespace

bool compare(std::vector<Comparison>& comparisons, const Rounds& rounds, WorkerPool& pool,
             const std::function<void(std::size_t)>& progress) {
  for (std::size_t round = 0; round < rounds.count; ++round) {
    for (std::size_t i = 0; i < comparisons.size(); ++i) {
      Comparison& comparison = comparisons[i];
      if (!comparison.failure.empty() || losses_in(comparison) >= rounds.most_losses) continue;
      if (!time_both(comparison, (round + i) % 2, pool)) return false;
    }
    progress(round + 1);
  }
  return true;
}

}  // namespace mlgo::tuning
