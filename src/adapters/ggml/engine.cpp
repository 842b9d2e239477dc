#include "adapters/ggml/engine.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

#include "adapters/ggml/errors.hpp"

namespace mlgo::ggml {
namespace {

// Each token has half a dozen small inputs, and copying them costs less than waiting for each.
constexpr std::size_t kSmallWriteBytes = 64 << 10;
constexpr std::size_t kMostPendingWrites = 64;

Runtime runtime_on(const Device& device) {
  cl_int status = CL_SUCCESS;
  cl_context made = clCreateContext(nullptr, 1, &device.id, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  const Handle<cl_context> context(made, clReleaseContext);
  return {made, device.id};
}

Handle<cl_command_queue> queue_on(const Runtime& runtime, bool is_profiling) {
  cl_int status = CL_SUCCESS;
  cl_command_queue made =
      clCreateCommandQueue(runtime.context(), runtime.device().id,
                           is_profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
  check(status, "clCreateCommandQueue");
  return {made, clReleaseCommandQueue};
}

std::string in_mebibytes(std::uint64_t bytes) { return std::to_string(bytes >> 20) + " MiB"; }

}  // namespace

bool is_switched_on(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' && std::string_view(value) != "0";
}

Engine::Engine(const Device& device)
    : runtime_(runtime_on(device)),
      is_profiling_(is_switched_on("GGML_MLGO_PROFILE")),
      queue_(queue_on(runtime_, is_profiling_)),
      programs_(runtime_.context(), device),
      plans_(runtime_) {}

Handle<cl_mem> Engine::allocate(std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
  const auto refuse = [&](const std::string& reason) {
    throw Error(ErrorCode::Unsupported, in_mebibytes(bytes) + " is more than " + reason);
  };
  if (bytes > device().max_buffer_bytes) {
    refuse("the device's largest buffer, of " + in_mebibytes(device().max_buffer_bytes));
  }
  if (allocated_bytes_ + bytes > device().global_memory_bytes) {
    refuse("is left of the device's memory: " + in_mebibytes(allocated_bytes_) + " of " +
           in_mebibytes(device().global_memory_bytes) + " are in use");
  }
  cl_int status = CL_SUCCESS;
  cl_mem made = clCreateBuffer(runtime_.context(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
  check(status, "clCreateBuffer");
  allocated_bytes_ += bytes;
  Handle<cl_mem> memory(made, [this, bytes](cl_mem released) {
    clReleaseMemObject(released);
    allocated_bytes_ -= bytes;
  });
  fill(made, 0, 0, 1);
  finish();
  return memory;
}

void Engine::write(cl_mem memory, std::size_t offset, const void* data, std::size_t bytes) {
  if (bytes == 0) return;
  const std::lock_guard lock(mutex_);
  const bool waits = bytes > kSmallWriteBytes || pending_writes_.size() == kMostPendingWrites;
  if (!waits) {
    const auto* first = static_cast<const char*>(data);
    data = pending_writes_.emplace_back(first, first + bytes).data();
  }
  check(clEnqueueWriteBuffer(queue(), memory, CL_FALSE, offset, bytes, data, 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");
  if (!waits) return;
  check(clFinish(queue()), "clFinish");
  pending_writes_.clear();
}

void Engine::read(cl_mem memory, std::size_t offset, void* data, std::size_t bytes) const {
  if (bytes == 0) return;
  check(clEnqueueReadBuffer(queue(), memory, CL_TRUE, offset, bytes, data, 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
}

void Engine::fill(cl_mem memory, std::size_t offset, std::uint8_t value, std::size_t bytes) const {
  if (bytes == 0) return;
  const cl_uint word = value * 0x01010101U;
  const std::size_t width = (offset | bytes) % sizeof word == 0 ? sizeof word : 1;
  check(clEnqueueFillBuffer(queue(), memory, &word, width, offset, bytes, 0, nullptr, nullptr),
        "clEnqueueFillBuffer");
}

void Engine::finish() {
  const std::lock_guard lock(mutex_);
  check(clFinish(queue()), "clFinish");
  pending_writes_.clear();
}

}  // namespace mlgo::ggml
