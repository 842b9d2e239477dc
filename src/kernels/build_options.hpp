#pragma once

#include <cstdint>
#include <string>

namespace mlgo::kernels {

/// The options of one program's build. No size of a problem goes into them.
class BuildOptions {
 public:
  BuildOptions& add(const std::string& option) {
    text_ += " " + option;
    return *this;
  }
  BuildOptions& define(const std::string& name, const std::string& value) {
    return add("-D" + name + "=" + value);
  }
  BuildOptions& define(const std::string& name, std::uint64_t value) {
    return define(name, std::to_string(value));
  }

  /// Drivers offer some built-in functions only under OpenCL C 3.0. The device must have it.
  BuildOptions& use_opencl_c_3() {
    standard_ = "CL3.0";
    return *this;
  }

  std::string text() const { return std::string("-cl-std=") + standard_ + " -w" + text_; }

 private:
  const char* standard_ = "CL1.2";
  std::string text_;
};

}  // namespace mlgo::kernels
