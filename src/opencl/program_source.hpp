#pragma once

#include <string>
#include <string_view>

namespace mlgo::opencl {

/// All that decides what a build gives. A program holds one kernel.
struct ProgramSource {
  std::string kernel;     ///< Its name, which stands for `text` in memory.
  std::string_view text;  ///< Lives as long as the process.
  std::string options;
};

}  // namespace mlgo::opencl
