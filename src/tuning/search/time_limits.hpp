#pragma once

#include <algorithm>

#include "shapes/shape.hpp"
#include "tuning/search/result_table.hpp"

namespace mlgo::tuning {

/// Keeps one candidate that may have hung from using up a budget, in this run or in the next.
class TimeLimits {
 public:
  explicit TimeLimits(double budget_seconds)
      : most_seconds_(std::max(kLongBuildSeconds, budget_seconds / 4)),
        notable_seconds_(std::max(kShortBuildSeconds, budget_seconds / 8)) {}

  /// It has already taken a large part of such a budget, and so waits until all else is done.
  bool is_set_aside(const Candidate& candidate) const {
    return candidate.unfinished_seconds >= notable_seconds_;
  }

  Trial for_build(Trial trial) const { return limited(trial, 0); }

  Trial for_timing(Trial trial) const {
    constexpr double kSlowFlops = 2e9;
    const double known_us = std::max(trial.best_us, trial.expected_us);
    return limited(trial, known_us > 0 ? 50 * known_us / 1e6
                                       : shapes::flops(trial.workload.shape) / kSlowFlops);
  }

  /// For when no build has ended in time: the compiler may just be slow.
  void double_them() { most_seconds_ *= 2; }
  /// For when only candidates that were set aside are left.
  void lift() { most_seconds_ = kNever; }

 private:
  static constexpr double kShortBuildSeconds = 2;
  static constexpr double kLongBuildSeconds = 10;

  Trial limited(Trial trial, double work_seconds) const {
    trial.most_seconds = most_seconds_ + work_seconds;
    trial.notable_seconds = notable_seconds_ + work_seconds;
    return trial;
  }

  double most_seconds_;
  double notable_seconds_;
};

}  // namespace mlgo::tuning
