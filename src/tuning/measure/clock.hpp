#pragma once

#include <chrono>
#include <limits>

namespace mlgo::tuning {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

/// Seconds since some fixed moment.
inline double wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace mlgo::tuning
