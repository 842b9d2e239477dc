#include "python/stream.hpp"

#include <algorithm>
#include <new>
#include <string>

#include "mlgo/error.hpp"
#include "opencl/driver_use.hpp"
#include "opencl/status.hpp"

namespace mlgo::python {
namespace {

template <typename Value>
Value queue_info(cl_command_queue queue, cl_command_queue_info name) {
  Value value{};
  opencl::check(clGetCommandQueueInfo(queue, name, sizeof(Value), &value, nullptr),
                "clGetCommandQueueInfo");
  return value;
}

Runtime runtime_for(cl_command_queue queue, const Options& options) {
  const opencl::DriverUse use;
  if (queue == nullptr) return Runtime(options);
  return {queue_info<cl_context>(queue, CL_QUEUE_CONTEXT),
          queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE), options};
}

}  // namespace

Memory::Memory(cl_mem owned)
    : handle_(owned, [](cl_mem memory) { opencl::release_if_safe(clReleaseMemObject, memory); }) {}

Memory Memory::share(cl_mem borrowed) {
  const opencl::DriverUse use;
  opencl::check(clRetainMemObject(borrowed), "clRetainMemObject");
  return Memory(borrowed);
}

Stream::Stream(cl_command_queue queue, const Options& options)
    : runtime_(runtime_for(queue, options)) {
  const opencl::DriverUse use;
  if (queue == nullptr) queue = runtime_.queue();
  opencl::check(clRetainCommandQueue(queue), "clRetainCommandQueue");
  queue_.reset(queue, [](cl_command_queue retained) {
    const opencl::DriverUse last_use(std::nothrow);
    if (!last_use) return;
    // A driver that still works while the interpreter exits can crash it.
    clFinish(retained);
    clReleaseCommandQueue(retained);
  });
  const auto properties = queue_info<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES);
  is_out_of_order_ = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

Runtime& Stream::runtime() {
  opencl::refuse_if_forked();
  return runtime_;
}

Memory Stream::allocate(std::size_t bytes, const void* values) const {
  const opencl::DriverUse use;
  const Device& device = runtime_.device();
  if (bytes > device.max_buffer_bytes) {
    throw Error(ErrorCode::Unsupported, "an array of " + std::to_string(bytes) +
                                            " bytes is above the largest buffer of " + device.name +
                                            ", " + std::to_string(device.max_buffer_bytes));
  }
  // OpenCL has no empty buffers.
  if (bytes == 0) values = nullptr;
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(
      runtime_.context(), CL_MEM_READ_WRITE | (values == nullptr ? 0 : CL_MEM_COPY_HOST_PTR),
      std::max<std::size_t>(bytes, 1), const_cast<void*>(values), &status);
  opencl::check(status, "clCreateBuffer");
  return Memory(buffer);
}

Memory Stream::copy(const Memory& source, std::size_t offset, std::size_t bytes) const {
  const opencl::DriverUse use;
  Memory result = allocate(bytes);
  if (bytes == 0) return result;
  opencl::check(clEnqueueCopyBuffer(next_in_order(), source.handle(), result.handle(), offset, 0,
                                    bytes, 0, nullptr, nullptr),
                "clEnqueueCopyBuffer");
  return result;
}

void Stream::read(const Memory& source, std::size_t offset, std::size_t bytes, void* values) const {
  const opencl::DriverUse use;
  if (bytes == 0) return;
  opencl::check(clEnqueueReadBuffer(next_in_order(), source.handle(), CL_TRUE, offset, bytes,
                                    values, 0, nullptr, nullptr),
                "clEnqueueReadBuffer");
}

void Stream::gemm(const Problem& problem, const Operands& operands) const {
  const opencl::DriverUse use;
  runtime_.gemm(next_in_order(), problem, operands);
  opencl::check(clFlush(queue_.get()), "clFlush");
}

PackedRhs Stream::pack(const Problem& problem, Buffer b) const {
  const opencl::DriverUse use;
  return runtime_.pack(next_in_order(), problem, b);
}

PackedRhs Stream::pack_blocks(const BlockWeights& weights, const void* data, std::size_t bytes,
                              Buffer into) const {
  const opencl::DriverUse use;
  return runtime_.pack_blocks(next_in_order(), weights, data, bytes, into);
}

void Stream::unpack_blocks(const PackedRhs& weights, void* data, std::size_t bytes) const {
  const opencl::DriverUse use;
  runtime_.unpack_blocks(next_in_order(), weights, data, bytes);
}

void Stream::save(const PackedRhs& weights, const gemm::SavedHeader& header, void* data) const {
  const opencl::DriverUse use;
  gemm::save_weights(runtime_, next_in_order(), weights, header, data, header.total_bytes());
}

PackedRhs Stream::load(const gemm::SavedWeights& saved) const {
  const opencl::DriverUse use;
  return gemm::load_weights(runtime_, next_in_order(), saved);
}

void Stream::finish() const {
  const opencl::DriverUse use;
  opencl::check(clFinish(queue_.get()), "clFinish");
}

cl_command_queue Stream::next_in_order() const {
  if (is_out_of_order_) {
    opencl::check(clEnqueueBarrierWithWaitList(queue_.get(), 0, nullptr, nullptr),
                  "clEnqueueBarrierWithWaitList");
  }
  return queue_.get();
}

}  // namespace mlgo::python
