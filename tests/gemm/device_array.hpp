#pragma once

#include <vector>

#include "mlgo/runtime.hpp"
#include "opencl/cl.hpp"

namespace mlgo::testing {

/// Numbers on a device. The host sees doubles, which hold every plain type exactly.
class DeviceArray {
 public:
  DeviceArray() = default;
  /// Each value must fit the type exactly.
  DeviceArray(const Runtime& runtime, ElementType type, const std::vector<double>& values);

  cl_mem get() const { return buffer_(); }
  std::vector<double> read() const;

 private:
  cl::CommandQueue queue_;
  ElementType type_ = ElementType::F32;
  std::size_t count_ = 0;
  cl::Buffer buffer_;
};

}  // namespace mlgo::testing
