#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mlgo/device.hpp"

namespace mlgo::opencl {

Device describe_device(cl_device_id id);
/// A property of the device's platform.
std::string platform_text(cl_device_id id, cl_platform_info what);

/// The strongest of `devices` that matches, GPUs first. Empty text matches all.
Device pick_device(const std::vector<Device>& devices, std::string_view wanted);

/// How to reach an NVIDIA driver that is installed but that the ICD loader does not list, as in
/// many containers. Empty if there is no such driver.
std::string unregistered_driver_hint();

}  // namespace mlgo::opencl
