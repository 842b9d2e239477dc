#include "tuning/measure/trial_runner.hpp"

#include <algorithm>
#include <limits>

#include "measurements/combine.hpp"
#include "mlgo/error.hpp"
#include "opencl/status.hpp"
#include "shapes/shape.hpp"

namespace mlgo::tuning {
namespace {

using measurements::median;

constexpr std::size_t kSamples = 64;
constexpr double kContends = 1.25;  // Times the best. Slower candidates are not timed again.
constexpr double kSurprising = 1.1;
constexpr double kFarBehind = 2;
constexpr double kShortBatchMicroseconds = 500;

Outcome failure(const Error& error, Status if_driver_failed) {
  // Memory that runs out says nothing about the candidate on other shapes.
  const bool refused = error.code() != ErrorCode::OpenCL ||
                       dynamic_cast<const opencl::OutOfMemory*>(&error) != nullptr;
  return {refused ? Status::Refused : if_driver_failed, error.what()};
}

bool lies_alike(const Workload& left, const Workload& right) {
  return left.transpose_a == right.transpose_a && left.transpose_b == right.transpose_b;
}

}  // namespace

const std::vector<Shape>& ragged_shapes() {
  static const std::vector<Shape> shapes = {
      {131, 67, 37}, {5, 259, 1031, 2}, {17, 132, 260}, {1, 3, 2}};
  return shapes;
}

Outcome TrialRunner::check(const Trial& trial, const Reference& reference, Call& call, bool build) {
  Status if_driver_failed = Status::Refused;
  try {
    testbed_.reserve(trial.workload);
    if_driver_failed = Status::Unbuildable;
    if (build) launcher_.build(trial);
    call = launcher_.prepare(trial);
    if_driver_failed = Status::Crashed;
    const Check result = testbed_.check(call, reference);
    if (result.mismatch) return {Status::Wrong, *result.mismatch};
    return {Status::Ok, {}, result.time_us};
  } catch (const Error& error) {
    return failure(error, if_driver_failed);
  }
}

Outcome TrialRunner::verify(Trial trial) {
  if (ragged_references_.empty() || !lies_alike(ragged_references_[0].workload(), trial.workload)) {
    ragged_references_.clear();
    for (const Shape& shape : ragged_shapes()) {
      Workload ragged = trial.workload;
      ragged.shape = with_whole_blocks(shape, ragged.dtype);
      ragged.rhs_copies = 1;
      ragged_references_.emplace_back(ragged, std::numeric_limits<std::size_t>::max());
    }
  }
  Outcome refusal;
  bool ran = false;
  for (const Reference& reference : ragged_references_) {
    trial.workload = reference.workload();
    Call call;
    Outcome outcome = check(trial, reference, call, /*build=*/true);
    if (measurements::disqualifies(outcome.status)) return outcome;
    if (outcome.status == Status::Refused) refusal = outcome;
    ran = ran || outcome.status == Status::Ok;
  }
  return ran ? Outcome{} : Outcome{Status::Unbuildable, refusal.reason};
}

// Short batches keep tuning quick. Taking out the wait makes them agree with a benchmark's long
// ones.
void TrialRunner::measure_wait(Trial trial) {
  constexpr std::size_t kMany = 16;
  trial.workload.shape = with_whole_blocks(ragged_shapes().back(), trial.workload.dtype);
  trial.workload.rhs_copies = 1;
  Call call;
  if (check(trial, Reference(trial.workload, kSamples), call, false).status != Status::Ok) return;
  std::vector<double> alone;
  std::vector<double> in_a_run;
  for (int i = 0; i < 15; ++i) {
    alone.push_back(testbed_.time(call, 1));
    in_a_run.push_back(testbed_.time(call, kMany));
  }
  wait_us_ = std::max(0.0, (median(alone) - median(in_a_run)) * kMany / (kMany - 1));
}

double TrialRunner::without_wait(double time_us, std::size_t calls) const {
  return std::max(time_us - wait_us_.value_or(0) / static_cast<double>(calls), time_us / 2);
}

double TrialRunner::time_batch(const Call& call, double likely_us) {
  const std::size_t calls = calls_to_fill(batch_us_, likely_us);
  return without_wait(testbed_.time(call, calls), calls);
}

// The wait stays in, since on a busy host it cannot be known well. That only understates a lead.
double TrialRunner::least_time(const Call& call, double first_us) {
  constexpr int kFewest = 3;
  constexpr int kMost = 20;
  double least_us = kNever;
  for (int i = 0; i < kMost && (i < kFewest || i * least_us < kMost * kShortBatchMicroseconds);
       ++i) {
    const std::size_t calls = calls_to_fill(kShortBatchMicroseconds, std::min(first_us, least_us));
    least_us = std::min(least_us, testbed_.time(call, calls));
  }
  return least_us;
}

Outcome TrialRunner::measure(const Trial& trial) try {
  if (!wait_us_ && !trial.takes_least) measure_wait(trial);
  if (!reference_ || !lies_alike(reference_->workload(), trial.workload) ||
      shapes::key_of(reference_->workload().shape) != shapes::key_of(trial.workload.shape)) {
    reference_ = Reference::quick(trial.workload, kSamples);
  }
  Call call;
  Outcome outcome = check(trial, *reference_, call, /*build=*/false);
  if (outcome.status != Status::Ok) return outcome;
  if (trial.takes_least) return {Status::Ok, {}, least_time(call, outcome.time_us)};

  // A driver may compile during a kernel's first run, and again for a new size of grid.
  const double first_us = without_wait(outcome.time_us, 1);
  const bool is_new =
      used_before_.insert(to_string(trial.choice.config) + to_string(trial.choice.launch)).second;
  const bool credible = !is_new && first_us > 2 * batch_us_ && first_us < 2 * trial.expected_us;
  const bool is_long = first_us > 5 * batch_us_;
  const double best_us = trial.best_us > 0 ? trial.best_us : kNever;
  if (credible && first_us > (is_long ? kContends : kFarBehind) * best_us) {
    return {Status::Ok, {}, first_us, /*rough=*/true};
  }

  const double likely_us = trial.expected_us > 0 ? std::min(first_us, trial.expected_us) : first_us;
  // Only a CPU has longer batches. It shares its cores with other programs, which cut into them.
  if (batch_us_ > kShortBatchMicroseconds && likely_us < 5 * batch_us_) {
    return {Status::Ok, {}, least_time(call, likely_us)};
  }
  std::vector<double> times = {time_batch(call, likely_us)};
  // One hiccup of the host can double a short batch, and a loser gets no other chance.
  if (!is_long && trial.expected_us > 0 && times.front() > kSurprising * trial.expected_us) {
    times.front() = std::min(times.front(), time_batch(call, likely_us));
  }
  // The check's copy of B may have been in the cache.
  if (credible && is_long && trial.workload.rhs_copies == 1) times.push_back(first_us);
  // A first batch of too few calls can make a contender look slow.
  const bool was_full = times.front() * 2 > likely_us;
  const std::size_t wanted = times.front() > 5 * batch_us_ ? 2 : 3;
  while (times.size() < wanted && (!was_full || times.front() < kContends * best_us)) {
    times.push_back(time_batch(call, times.front()));
  }
  return {Status::Ok, {}, median(times)};
} catch (const Error& error) {
  return failure(error, Status::Crashed);
}

}  // namespace mlgo::tuning
