#pragma once

#include <vector>

#include "mlgo/runtime.hpp"
#include "opencl/cl.hpp"

namespace mlgo::testing {

enum class Stored { Float, Half, Byte, Int };

/// Numbers on a device. The host sees doubles, which hold each of the four types exactly.
class DeviceArray {
 public:
  DeviceArray() = default;
  /// Each value must fit the type exactly.
  DeviceArray(const Runtime& runtime, Stored type, const std::vector<double>& values);

  cl_mem get() const { return buffer_(); }
  std::vector<double> read() const;

 private:
  cl::CommandQueue queue_;
  Stored type_ = Stored::Float;
  std::size_t count_ = 0;
  cl::Buffer buffer_;
};

}  // namespace mlgo::testing
