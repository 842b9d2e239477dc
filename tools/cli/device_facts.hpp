#pragma once

#include <string>

#include "cli/json.hpp"
#include "mlgo/device.hpp"

namespace mlgo::cli {

Json device_fields(const Device& device);
/// The same for people, on indented lines.
std::string device_lines(const Device& device);

}  // namespace mlgo::cli
