#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "mlgo/device.hpp"

namespace mlgo::opencl {

/// All that the driver says of a device, and the names that follow from it. It ignores any pose.
Device query_device(cl_device_id id);

/// A property of the device's platform.
std::string platform_text(cl_device_id id, cl_platform_info what);

/// The local memory that a work-group can have on this generation of NVIDIA GPU, from Ampere on.
std::size_t ptx_local_memory_bytes(std::uint32_t compute_capability);

/// The most that a kernel of ours takes. The full profile promises 1024, and the embedded one 256.
inline constexpr std::size_t kArgumentBytes = 512;

/// Why none of our kernels can run on it; else empty.
std::string why_unusable(const Device& device);

}  // namespace mlgo::opencl
