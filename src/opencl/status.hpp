#pragma once

#include <string>

#include "mlgo/opencl.hpp"

namespace mlgo::opencl {

/// `CL_OUT_OF_RESOURCES (-5)`
std::string describe_status(cl_int status);

[[noreturn]] void fail(cl_int status, const std::string& call);

/// Throws an Error that names the call and the status, unless that is success.
inline void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) fail(status, call);
}

}  // namespace mlgo::opencl
