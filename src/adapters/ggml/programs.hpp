#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "adapters/ggml/handle.hpp"
#include "mlgo/device.hpp"
#include "mlgo/error.hpp"

namespace mlgo::ggml {

/// One build of `kernels/NAME.cl`.
struct Kernel {
  Kernel(std::string kernel_name, std::size_t group_size)
      : name(std::move(kernel_name)), threads(group_size) {}

  Kernel& define(const std::string& macro, const std::string& value) {
    options += " -D" + macro + "=" + value;
    return *this;
  }
  Kernel& define(const std::string& macro, std::size_t value) {
    return define(macro, std::to_string(value));
  }

  std::string name;
  std::size_t threads;  ///< In a work-group.
  std::string options;
};

/// Thrown for a kernel that needs more registers or local memory than its work-group can have.
struct GroupTooLarge : Error {
  explicit GroupTooLarge(const Kernel& kernel);
  std::size_t threads;
};

/// Builds each kernel on first use, and keeps it. Thread-safe.
class Programs {
 public:
  Programs(cl_context context, Device device) : context_(context), device_(std::move(device)) {}

  /// A new kernel object, whose arguments are the caller's alone.
  Handle<cl_kernel> instantiate(const Kernel& kernel);

 private:
  Handle<cl_program> build(const std::string& name, const std::string& options) const;

  cl_context context_;
  Device device_;
  std::mutex mutex_;
  std::map<std::string, Handle<cl_program>> built_;
};

}  // namespace mlgo::ggml
