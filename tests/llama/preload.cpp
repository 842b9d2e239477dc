// Stands between a program and the OpenCL driver, by LD_PRELOAD. These variables direct it:
//
//   FAIL=FUNCTION:N    that function fails from its Nth call on
//   FAIL_ONCE=1        or on that call alone
//   LARGEST_BUFFER=N   the device's limits, in bytes
//   MEMORY=N
//   LARGEST_GROUP=N    what every built kernel says that it allows
//   GGML_VERSION=TEXT  what ggml says of itself
//
// At the end it prints how often each function was called, and the most bytes held in buffers.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

namespace {

struct Counts {
  std::mutex mutex;
  std::map<std::string, long> calls;
  long bytes = 0, most_bytes = 0;
}& counts = *new Counts;

__attribute__((destructor)) void report() {
  if (counts.calls.empty()) return;  // Such as the linker, which PoCL runs.
  counts.calls["bytes"] = counts.most_bytes;
  for (const auto& [name, count] : counts.calls) {
    std::fprintf(stderr, "counted %s %ld\n", name.c_str(), count);
  }
}

bool fails(const std::string& function) {
  const std::lock_guard lock(counts.mutex);
  const long call = ++counts.calls[function];
  const std::string wanted = std::getenv("FAIL") != nullptr ? std::getenv("FAIL") : "";
  if (wanted.rfind(function + ":", 0) != 0) return false;
  const long first = std::stol(wanted.substr(function.size() + 1));
  return std::getenv("FAIL_ONCE") != nullptr ? call == first : call >= first;
}

void hold(long bytes) {
  const std::lock_guard lock(counts.mutex);
  counts.most_bytes = std::max(counts.most_bytes, counts.bytes += bytes);
}

}  // namespace

#define DRIVER(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

extern "C" {

const char* ggml_version() {
  const char* pretended = std::getenv("GGML_VERSION");
  return pretended != nullptr ? pretended : DRIVER(ggml_version)();
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void* value,
                       size_t* written) {
  const cl_int status = DRIVER(clGetDeviceInfo)(device, what, size, value, written);
  const char* limit = what == CL_DEVICE_MAX_MEM_ALLOC_SIZE ? std::getenv("LARGEST_BUFFER")
                      : what == CL_DEVICE_GLOBAL_MEM_SIZE  ? std::getenv("MEMORY")
                                                           : nullptr;
  if (limit != nullptr && value != nullptr) *static_cast<cl_ulong*>(value) = std::stoul(limit);
  return status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t size, void* value,
                                size_t* written) {
  const cl_int status =
      DRIVER(clGetKernelWorkGroupInfo)(kernel, device, what, size, value, written);
  const char* limit = what == CL_KERNEL_WORK_GROUP_SIZE ? std::getenv("LARGEST_GROUP") : nullptr;
  if (limit != nullptr && value != nullptr) *static_cast<size_t*>(value) = std::stoul(limit);
  return status;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* status) {
  const char* limit = std::getenv("LARGEST_BUFFER");
  if (fails(__func__) || (limit != nullptr && bytes > std::stoul(limit))) {
    if (status != nullptr) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem made = DRIVER(clCreateBuffer)(context, flags, bytes, host, status);
  hold(bytes);
  const auto release = [](cl_mem, void* size) { hold(-reinterpret_cast<long>(size)); };
  clSetMemObjectDestructorCallback(made, release, reinterpret_cast<void*>(bytes));
  return made;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  if (fails(__func__)) return CL_BUILD_PROGRAM_FAILURE;
  return DRIVER(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  if (!fails(__func__)) return DRIVER(clCreateKernel)(program, name, status);
  if (status != nullptr) *status = CL_OUT_OF_HOST_MEMORY;
  return nullptr;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* wait, cl_event* done) {
  if (fails(__func__)) return CL_OUT_OF_RESOURCES;
  return DRIVER(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count,
                                        wait, done);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void* data, cl_uint count, const cl_event* wait,
                            cl_event* done) {
  if (fails(__func__)) return CL_OUT_OF_RESOURCES;
  return DRIVER(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, bytes, data, count, wait,
                                      done);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, void* data, cl_uint count, const cl_event* wait,
                           cl_event* done) {
  if (fails(__func__)) return CL_OUT_OF_RESOURCES;
  return DRIVER(clEnqueueReadBuffer)(queue, buffer, blocks, offset, bytes, data, count, wait, done);
}

}  // extern "C"
