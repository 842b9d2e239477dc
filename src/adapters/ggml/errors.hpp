#pragma once

#include <exception>
#include <string>

#include "mlgo/opencl.hpp"

namespace mlgo::ggml {

/// These go to the program's own log.
void log_info(const std::string& message);
void log_error(const std::string& message);

/// Throws an Error that names the call, unless it succeeded.
void check(cl_int status, const char* call);

/// ggml is C, so no exception may reach it. Logs the cause of a failure, and returns false.
template <typename Work>
bool attempt(const char* what, const Work& work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    log_error(std::string("cannot ") + what + ": " + error.what());
    return false;
  }
}

}  // namespace mlgo::ggml
