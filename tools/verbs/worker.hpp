#pragma once

#include <cstdint>

#include "cli/device_options.hpp"
#include "tuning/workers/process_pool.hpp"

namespace mlgo::cli {

/// Settings for a pool whose workers are this program's hidden verb `worker`. From here on, a
/// Ctrl-C stops that pool and not the program. With `jobs` at 0, every core builds.
tuning::ProcessPool::Settings pool_settings(const DeviceOptions& options, const Device& device,
                                            std::uint32_t jobs);

}  // namespace mlgo::cli
