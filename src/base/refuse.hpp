#pragma once

#include <string>

#include "mlgo/error.hpp"

namespace mlgo {

/// For an argument that cannot be right.
[[noreturn]] inline void refuse(const std::string& message) {
  throw Error(ErrorCode::InvalidArgument, message);
}

}  // namespace mlgo
