#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mlgo/device.hpp"
#include "mlgo/explanation.hpp"
#include "shapes/thinning.hpp"

namespace mlgo::cli {

/// What `mlgo profile` measured, and how it is printed.
struct ProfileReport {
  struct RunnerUp {
    Choice choice;
    double us = 0;
  };
  struct Row {
    shapes::Representative call;
    Explanation explanation;
    double us = 0;
    double bytes = 0;  ///< The least that one call passes through memory.
    std::optional<RunnerUp> runner_up;

    double total_us() const { return us * static_cast<double>(call.entry.count); }
  };

  std::string text() const;
  std::string json() const;

  Device device;
  std::optional<double> program_seconds;
  std::vector<Row> rows;  ///< The costliest first.
  std::vector<std::string> failures;
};

}  // namespace mlgo::cli
