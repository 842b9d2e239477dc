#pragma once

#include <string>
#include <string_view>

namespace mlgo::opencl {

/// All that decides what a build gives, and which of its kernels is wanted.
struct ProgramSource {
  std::string kernel;
  std::string_view text;  ///< Lives as long as the process, so its address can stand for it.
  std::string options;
  /// If set, the driver's binary is text, and what this makes of it is what runs.
  std::string (*rewrite)(std::string binary) = nullptr;
};

}  // namespace mlgo::opencl
