#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "mlgo/device.hpp"
#include "opencl/queries.hpp"
#include "selection/identity.hpp"

namespace mlgo::opencl {

using Warn = std::function<void(const std::string&)>;

/// As `MLGO_POSE` has it. Throws if our kernels cannot run on it.
Device describe_device(cl_device_id id);

// As the public ones. `warn` hears of each device that is left out, and may be empty.
std::vector<Device> list_devices(const Warn& warn);
Device find_device(std::string_view wanted, const Warn& warn);

/// `gpu`, `cpu` or `accelerator`.
const char* type_of(const Device& device);
selection::Identity identity_of(const Device& device);

/// The strongest of `devices` that matches, GPUs with their own memory first.
/// Empty text matches all.
Device pick_device(const std::vector<Device>& devices, std::string_view wanted);

/// How to reach an NVIDIA driver that is installed but that the ICD loader does not list, as in
/// many containers. Empty if there is no such driver.
std::string unregistered_driver_hint();

}  // namespace mlgo::opencl
