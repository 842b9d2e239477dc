#pragma once

#include <stdexcept>
#include <string>

#include "mlgo/export.hpp"

namespace mlgo {

enum class ErrorCode {
  InvalidArgument = 1,  ///< A size, stride, buffer or option that cannot be right.
  Parse,                ///< Text that does not follow its format.
  Io,                   ///< A file that cannot be read or written.
  Unsupported,          ///< A sound request that this device or version cannot serve.
  NoDevice,             ///< No OpenCL platform, or no device that matches.
  OpenCL,               ///< An OpenCL call or a kernel build failed.
};

/// The one exception type of the library. `what()` names the cause and the place.
class MLGO_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace mlgo
