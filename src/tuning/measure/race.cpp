#include "tuning/measure/race.hpp"

#include "measurements/combine.hpp"

namespace mlgo::tuning {
namespace {

constexpr int kRounds = 5;

double time_run(const Entrant& entrant, double run_us, const std::vector<double>& earlier_us) {
  Testbed& testbed = *entrant.testbed;
  double likely_us = earlier_us.empty() ? 0 : earlier_us.back();
  if (likely_us < run_us) {
    // This call pays for waking the device, and for its switch from another entrant's context.
    const double first_us = testbed.time(entrant.call, 1);
    if (earlier_us.empty()) {
      if (first_us > 10 * run_us) return first_us;
      likely_us = testbed.time(entrant.call, calls_to_fill(run_us / 2, first_us));
    }
  }
  return testbed.time(entrant.call, calls_to_fill(run_us, likely_us));
}

}  // namespace

std::vector<double> race(const std::vector<Entrant>& entrants, const Device& device) {
  const double run_us = device.is_gpu ? 2000 : 10'000;
  std::vector<std::vector<double>> times(entrants.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      times[i].push_back(time_run(entrants[i], run_us, times[i]));
      if (entrants[i].settle) entrants[i].settle();
    }
  }
  std::vector<double> medians;
  medians.reserve(times.size());
  for (const std::vector<double>& runs : times) medians.push_back(measurements::median(runs));
  return medians;
}

}  // namespace mlgo::tuning
