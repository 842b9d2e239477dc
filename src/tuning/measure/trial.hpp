#pragma once

#include <string>

#include "measurements/record.hpp"
#include "tuning/measure/clock.hpp"
#include "tuning/measure/workload.hpp"

namespace mlgo::tuning {

using measurements::Status;

/// What a worker is asked to do with one candidate.
struct Trial {
  Choice choice;
  RhsUse rhs = RhsUse::Changing;
  Workload workload;  ///< Verification uses only its data type and transposes.

  // The nearer a candidate comes to the best, the more carefully it is timed.
  double best_us = 0;      ///< The time to beat, or 0 if there is none yet.
  double expected_us = 0;  ///< The candidate's own likely time, or 0.

  // A budget may be too short to tell a hang. The trial is then left unfinished.
  double most_seconds = kNever;  ///< It is stopped after this long.
  double notable_seconds =
      kNever;  ///< If anything else stops it after this long, that is reported.

  /// Gives the least of many short batches, since other programs seldom disturb them all.
  bool takes_least = false;
};

struct Outcome {
  Status status = Status::Ok;
  std::string reason;
  double time_us = 0;
  bool rough = false;
  double unfinished_seconds = 0;  ///< Above 0 if it was stopped after so long. It is then Refused.
};

/// How long a run of back-to-back calls lasts while tuning. A CPU's threads take longer to settle.
inline double batch_us_for(const Device& device) { return device.is_gpu ? 200 : 2000; }

}  // namespace mlgo::tuning
