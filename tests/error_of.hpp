#pragma once

#include <string>

#include "mlgo/error.hpp"

namespace mlgo::testing {

inline constexpr const char* kNothingThrown = "(nothing was thrown)";

/// The message of the Error that `action` throws.
template <typename Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return kNothingThrown;
}

}  // namespace mlgo::testing
