#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "tuning/measure/trial.hpp"

namespace mlgo::tuning {

/// Whoever carries out the tuner's trials, and keeps its time.
class WorkerPool {
 public:
  /// Takes a trial's position and its outcome.
  using Report = std::function<void(std::size_t, const Outcome&)>;
  using Enough = std::function<bool()>;

  virtual ~WorkerPool() = default;

  virtual double now() const = 0;
  /// The budget is spent, or the user has interrupted.
  virtual bool must_stop() const = 0;

  /// Builds and verifies, in order and several at once. On `enough`, it drops those not yet done,
  /// and reports only those that have lasted their `notable_seconds`.
  virtual void verify(const std::vector<Trial>& trials, const Report& report,
                      const Enough& enough) = 0;
  /// Times one candidate on an otherwise idle device. Gives nothing if it had to stop first,
  /// and before the trial's `notable_seconds`.
  virtual std::optional<Outcome> measure(const Trial& trial) = 0;
};

}  // namespace mlgo::tuning
