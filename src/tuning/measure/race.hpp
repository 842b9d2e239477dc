#pragma once

#include <functional>
#include <vector>

#include "mlgo/device.hpp"
#include "tuning/measure/testbed.hpp"

namespace mlgo::tuning {

/// A call that has been checked, and so has run once.
struct Entrant {
  Testbed* testbed = nullptr;
  Call call;
  std::function<void()> settle;  ///< Optional: returns when the device is free for the next.
};

/// Each entrant's microseconds a call: the median of five runs of back-to-back calls, by the wall
/// clock to the end of the queue. The entrants take turns.
std::vector<double> race(const std::vector<Entrant>& entrants, const Device& device);

}  // namespace mlgo::tuning
