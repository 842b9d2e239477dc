#include "opencl/status.hpp"

#include <CL/cl_ext.h>

#include <utility>

#include "mlgo/error.hpp"

namespace mlgo::opencl {
namespace {

#define MLGO_NAMED(status) \
  { status, #status }
constexpr std::pair<cl_int, const char*> kNames[] = {
    MLGO_NAMED(CL_DEVICE_NOT_FOUND),
    MLGO_NAMED(CL_DEVICE_NOT_AVAILABLE),
    MLGO_NAMED(CL_COMPILER_NOT_AVAILABLE),
    MLGO_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    MLGO_NAMED(CL_OUT_OF_RESOURCES),
    MLGO_NAMED(CL_OUT_OF_HOST_MEMORY),
    MLGO_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    MLGO_NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
    MLGO_NAMED(CL_BUILD_PROGRAM_FAILURE),
    MLGO_NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    MLGO_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    MLGO_NAMED(CL_INVALID_VALUE),
    MLGO_NAMED(CL_INVALID_PLATFORM),
    MLGO_NAMED(CL_INVALID_DEVICE),
    MLGO_NAMED(CL_INVALID_CONTEXT),
    MLGO_NAMED(CL_INVALID_QUEUE_PROPERTIES),
    MLGO_NAMED(CL_INVALID_COMMAND_QUEUE),
    MLGO_NAMED(CL_INVALID_HOST_PTR),
    MLGO_NAMED(CL_INVALID_MEM_OBJECT),
    MLGO_NAMED(CL_INVALID_IMAGE_SIZE),
    MLGO_NAMED(CL_INVALID_BINARY),
    MLGO_NAMED(CL_INVALID_BUILD_OPTIONS),
    MLGO_NAMED(CL_INVALID_PROGRAM),
    MLGO_NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    MLGO_NAMED(CL_INVALID_KERNEL_NAME),
    MLGO_NAMED(CL_INVALID_KERNEL),
    MLGO_NAMED(CL_INVALID_ARG_VALUE),
    MLGO_NAMED(CL_INVALID_ARG_SIZE),
    MLGO_NAMED(CL_INVALID_KERNEL_ARGS),
    MLGO_NAMED(CL_INVALID_WORK_GROUP_SIZE),
    MLGO_NAMED(CL_INVALID_WORK_ITEM_SIZE),
    MLGO_NAMED(CL_INVALID_EVENT_WAIT_LIST),
    MLGO_NAMED(CL_INVALID_EVENT),
    MLGO_NAMED(CL_INVALID_OPERATION),
    MLGO_NAMED(CL_INVALID_BUFFER_SIZE),
    MLGO_NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    MLGO_NAMED(CL_PLATFORM_NOT_FOUND_KHR),
};
#undef MLGO_NAMED

}  // namespace

std::string describe_status(cl_int status) {
  for (const auto& [known, name] : kNames) {
    if (known == status) return std::string(name) + " (" + std::to_string(status) + ")";
  }
  return "status " + std::to_string(status);
}

void fail(cl_int status, const std::string& call) {
  const std::string message = call + " failed with " + describe_status(status);
  if (status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
      status == CL_INVALID_BUFFER_SIZE) {
    throw OutOfMemory(ErrorCode::OpenCL, message);
  }
  throw Error(ErrorCode::OpenCL, message);
}

}  // namespace mlgo::opencl
