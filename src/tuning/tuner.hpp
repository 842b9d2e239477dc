#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "measurements/journal.hpp"
#include "tuning/search/search_policy.hpp"
#include "tuning/search/space.hpp"
#include "tuning/workers/worker_pool.hpp"

namespace mlgo::tuning {

struct Progress {
  std::string_view stage;
  std::size_t done = 0;
  std::size_t total = 0;
  double seconds_left = 0;  ///< In this stage.
};

struct TunerSettings {
  Mode mode = Mode::Normal;
  Suits suits;
  double deadline = kNever;  ///< On the pool's clock.
  double batch_us = 0;       ///< The workers' own.
  Shape reference_shape;     ///< Timed at intervals, to follow the device's speed.
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  const Space* space = nullptr;  ///< With none, only the table's own candidates are measured.
  std::size_t builders = 1;      ///< The pool's own.
};

struct TunerResult {
  std::size_t rows_written = 0;
  bool complete = false;  ///< Nothing that the mode calls for is left.
  double greatest_drift = 1;
  std::size_t trials_done = 0;  ///< Pairs of a candidate and a case, in this run or before.
  std::size_t trials_left = 0;  ///< That the mode calls for, if no more gains turn up.
};

/// Measures the table's candidates on its cases, and appends each result to the journal.
///
///  1. Builds and verifies candidates, in the table's order.
///  2. Times one candidate on each case, as far as a tenth of the budget goes.
///  3. Visits each case in turn, the smallest first, so that cheap shapes tell which candidates to
///     skip on costly ones. Time is set aside to give every case one result, and a case's
///     share of the rest grows with its count and its cost.
///  4. With a space, that gets half the budget. Rounds of the Explorer's proposals get the rest.
///
/// Failures are held back until some candidate works: if none does, the fault is not theirs.
/// A candidate that takes a large part of the budget is set aside until the others are done.
TunerResult tune(ResultTable& results, WorkerPool& pool, measurements::Journal& journal,
                 const TunerSettings& settings);

}  // namespace mlgo::tuning
