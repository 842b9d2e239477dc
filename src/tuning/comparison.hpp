#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "tuning/workers/worker_pool.hpp"

namespace mlgo::tuning {

/// Two choices for one product, and their times in each round.
struct Comparison {
  Workload workload;
  RhsUse rhs = RhsUse::Changing;
  Choice before;
  Choice after;

  std::vector<double> before_us{};
  std::vector<double> after_us{};
  std::string failure{};   ///< Why one of them did not run.
  bool is_faulty = false;  ///< `after` was wrong, crashed or hung.
};

struct Rounds {
  std::size_t count = 0;
  /// A comparison ends once `after` has been the slower in so many rounds.
  std::size_t most_losses = SIZE_MAX;
};

/// Each round goes through all the comparisons, so that a disturbance falls on few rounds of any
/// one. The two choices run back to back, and take turns to go first. Returns false if the pool
/// had to stop. `progress` is told the rounds that are done.
bool compare(std::vector<Comparison>& comparisons, const Rounds& rounds, WorkerPool& pool,
             const std::function<void(std::size_t)>& progress);

}  // namespace mlgo::tuning
