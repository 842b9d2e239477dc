#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tuning/measure/testbed.hpp"
#include "tuning/measure/trial.hpp"

namespace mlgo::tuning {

/// Turns a trial's choice into a call on a testbed. Both members throw an Error if it cannot run.
class Launcher {
 public:
  virtual ~Launcher() = default;

  /// Compiles ahead, for other processes too.
  virtual void build(const Trial& trial) = 0;
  virtual Call prepare(const Trial& trial) = 0;
};

/// Shapes that no tile divides, small enough to check in every element.
const std::vector<Shape>& ragged_shapes();

/// Verifies and times candidates, inside a worker.
class TrialRunner {
 public:
  TrialRunner(Testbed& testbed, Launcher& launcher, double batch_us)
      : testbed_(testbed), launcher_(launcher), batch_us_(batch_us) {}

  /// Builds the candidate, and checks it on the ragged shapes.
  Outcome verify(Trial trial);
  /// Checks samples of the result, and only then times.
  Outcome measure(const Trial& trial);

 private:
  /// Sets `call` and runs it once. The time is that first run's.
  Outcome check(const Trial& trial, const Reference& reference, Call& call, bool build);
  void measure_wait(Trial trial);
  double time_batch(const Call& call, double likely_us);
  double least_time(const Call& call, double first_us);
  double without_wait(double time_us, std::size_t calls) const;

  Testbed& testbed_;
  Launcher& launcher_;
  double batch_us_;

  std::vector<Reference> ragged_references_;
  std::optional<Reference> reference_;  ///< Of the shape that was measured last.
  std::set<std::string> used_before_;
  std::optional<double> wait_us_;  ///< What a batch pays once, however many calls it has.
};

}  // namespace mlgo::tuning
