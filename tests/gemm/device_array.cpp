#include "gemm/device_array.hpp"

#include <cstring>

#include "gemm/host_elements.hpp"

namespace mlgo::testing {
namespace {

std::size_t bytes_of(Stored type) {
  return type == Stored::Byte ? 1 : type == Stored::Half ? 2 : 4;
}

std::uint32_t bits_of(double value, Stored type) {
  if (type == Stored::Byte || type == Stored::Int) return static_cast<std::int32_t>(value);
  const auto single = static_cast<float>(value);
  std::uint32_t bits = 0;
  std::memcpy(&bits, &single, sizeof bits);
  return type == Stored::Float ? bits : gemm::exact_half(single);
}

double value_of(std::uint32_t bits, Stored type) {
  if (type == Stored::Byte || type == Stored::Int) return static_cast<std::int32_t>(bits);
  float single = 0;
  std::memcpy(&single, &bits, sizeof bits);
  return type == Stored::Float ? single : gemm::value_of_half(bits);
}

}  // namespace

DeviceArray::DeviceArray(const Runtime& runtime, Stored type, const std::vector<double>& values)
    : queue_(runtime.queue(), true), type_(type), count_(values.size()) {
  const std::size_t size = bytes_of(type);
  std::vector<char> bytes(count_ * size);
  for (std::size_t i = 0; i < count_; ++i) {
    const std::uint32_t bits = bits_of(values[i], type);
    std::memcpy(&bytes[i * size], &bits, size);
  }
  cl_int status = CL_SUCCESS;
  buffer_ = cl::Buffer(cl::Context(runtime.context(), true), CL_MEM_COPY_HOST_PTR, bytes.size(),
                       bytes.data(), &status);
  opencl::check(status, "clCreateBuffer");
}

std::vector<double> DeviceArray::read() const {
  const std::size_t size = bytes_of(type_);
  std::vector<char> bytes(count_ * size);
  opencl::check(queue_.enqueueReadBuffer(buffer_, CL_TRUE, 0, bytes.size(), bytes.data()),
                "clEnqueueReadBuffer");
  std::vector<double> values(count_);
  for (std::size_t i = 0; i < count_; ++i) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &bytes[i * size], size);
    values[i] = value_of(bits, type_);
  }
  return values;
}

}  // namespace mlgo::testing
