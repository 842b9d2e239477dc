#pragma once

#include <filesystem>

namespace mlgo::cli {

inline std::filesystem::path this_program() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

}  // namespace mlgo::cli
