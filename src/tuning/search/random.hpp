#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

namespace mlgo::tuning {

/// The same draws on every machine, which the standard's distributions do not promise.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  /// From 0 up to 1.
  double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace mlgo::tuning
