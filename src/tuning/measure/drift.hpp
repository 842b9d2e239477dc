#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "measurements/combine.hpp"

namespace mlgo::tuning {

/// Follows how much slower the device has become, from repeated times of one reference kernel.
class Drift {
 public:
  /// A median of this many, so that one disturbed time moves nothing.
  static constexpr std::size_t kMemory = 5;

  void add(double time_us) {
    if (recent_us_.size() == kMemory) recent_us_.erase(recent_us_.begin());
    recent_us_.push_back(time_us);
    if (!has_baseline() && recent_us_.size() == kMemory) {
      baseline_us_ = measurements::median(recent_us_);
    }
  }

  bool has_baseline() const { return baseline_us_ > 0; }

  /// Exactly 1 while the change could be noise.
  double slowdown() const {
    if (!has_baseline()) return 1;
    const double ratio = measurements::median(recent_us_) / baseline_us_;
    return std::abs(ratio - 1) < 0.05 ? 1 : ratio;
  }

 private:
  std::vector<double> recent_us_;
  double baseline_us_ = 0;
};

}  // namespace mlgo::tuning
