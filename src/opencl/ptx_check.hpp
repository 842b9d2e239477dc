#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mlgo::opencl {

/// A register that this PTX uses as an address but never sets. NVIDIA's compiler can make such
/// code from a valid kernel, and running it would fault and take the caller's context with it.
std::optional<std::string> unset_address(std::string_view ptx);

}  // namespace mlgo::opencl
