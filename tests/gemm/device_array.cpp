#include "gemm/device_array.hpp"

#include "types/types.hpp"

namespace mlgo::testing {

DeviceArray::DeviceArray(const Runtime& runtime, ElementType type,
                         const std::vector<double>& values)
    : queue_(runtime.queue(), true), type_(type), count_(values.size()) {
  const std::size_t size = types::element(type).bytes;
  std::vector<unsigned char> bytes(count_ * size);
  for (std::size_t i = 0; i < count_; ++i) types::element(type).write(values[i], &bytes[i * size]);
  cl_int status = CL_SUCCESS;
  buffer_ = cl::Buffer(cl::Context(runtime.context(), true), CL_MEM_COPY_HOST_PTR, bytes.size(),
                       bytes.data(), &status);
  opencl::check(status, "clCreateBuffer");
}

std::vector<double> DeviceArray::read() const {
  const std::size_t size = types::element(type_).bytes;
  std::vector<unsigned char> bytes(count_ * size);
  opencl::check(queue_.enqueueReadBuffer(buffer_, CL_TRUE, 0, bytes.size(), bytes.data()),
                "clEnqueueReadBuffer");
  std::vector<double> values(count_);
  for (std::size_t i = 0; i < count_; ++i) values[i] = types::element(type_).read(&bytes[i * size]);
  return values;
}

}  // namespace mlgo::testing
