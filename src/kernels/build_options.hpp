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

  const std::string& text() const { return text_; }

 private:
  std::string text_ = "-cl-std=CL1.2 -w";
};

}  // namespace mlgo::kernels
