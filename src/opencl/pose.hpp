#pragma once

#include <string_view>

#include "mlgo/device.hpp"

namespace mlgo::opencl {

/// The device under other names and narrower limits, so that it can test and measure for another.
/// `pose` is as `MLGO_POSE` in docs/devices.md: `ip=g76,local=4K,group=32`. Empty changes nothing.
Device posed(Device device, std::string_view pose);

}  // namespace mlgo::opencl
