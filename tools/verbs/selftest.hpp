#pragma once

#include <cstdint>
#include <string>

#include "cli/device_options.hpp"
#include "cli/json.hpp"

namespace mlgo::cli {

struct SelftestReport {
  bool passed;
  Json json;
  std::string text;
};

/// Verifies each leaf that the device would use for one data type, in worker processes.
SelftestReport run_selftest(const DeviceOptions& options, std::uint32_t jobs);

}  // namespace mlgo::cli
