#pragma once

#include <cstdint>

#include "device_options.hpp"
#include "tuning/process_crew.hpp"

namespace mlgo::cli {

/// Settings for a crew whose workers are this program's hidden verb `worker`. From here on, a
/// Ctrl-C stops that crew and not the program. With `jobs` at 0, every core builds.
tuning::ProcessCrew::Settings crew_settings(const DeviceOptions& options, const Device& device,
                                            std::uint32_t jobs);

}  // namespace mlgo::cli
