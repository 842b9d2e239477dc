#pragma once

#include <string>

#include "os/process.hpp"

namespace mlgo {

/// Empty if the variable is not set.
inline std::string environment(const char* name) {
  return os::environment_variable(name).value_or("");
}

}  // namespace mlgo
