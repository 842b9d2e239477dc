#include "adapters/ggml/errors.hpp"

#include <ggml-impl.h>

#include "mlgo/error.hpp"

namespace mlgo::ggml {

void log_info(const std::string& message) { GGML_LOG_INFO("mlgo: %s\n", message.c_str()); }
void log_error(const std::string& message) { GGML_LOG_ERROR("mlgo: %s\n", message.c_str()); }

void check(cl_int status, const char* call) {
  if (status == CL_SUCCESS) return;
  std::string message = std::string(call) + " failed with OpenCL error " + std::to_string(status);
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE) message += " (the device is out of memory)";
  if (status == CL_OUT_OF_RESOURCES) message += " (the device is out of resources)";
  if (status == CL_OUT_OF_HOST_MEMORY) message += " (the host is out of memory)";
  throw Error(ErrorCode::OpenCL, message);
}

}  // namespace mlgo::ggml
