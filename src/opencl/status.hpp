#pragma once

#include <string>

#include "mlgo/error.hpp"
#include "mlgo/opencl.hpp"

namespace mlgo::opencl {

/// It says nothing against the kernel that was being tried, so it is no reason to fall back.
struct OutOfMemory : Error {
  using Error::Error;
};

/// `CL_OUT_OF_RESOURCES (-5)`
std::string describe_status(cl_int status);

[[noreturn]] void fail(cl_int status, const std::string& call);

/// Throws an Error that names the call and the status, unless that is success.
inline void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) fail(status, call);
}

}  // namespace mlgo::opencl
