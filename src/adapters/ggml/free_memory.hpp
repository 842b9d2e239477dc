#pragma once

#include <cstdint>
#include <optional>

#include "mlgo/device.hpp"

namespace mlgo::ggml {

/// The bytes that the driver says are free, which OpenCL has no standard way to ask.
std::optional<std::uint64_t> free_memory_by_driver(const Device& device);

}  // namespace mlgo::ggml
