#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mlgo::kernels {

/// `generated`, and then these files of src/kernels with their `#include`s expanded. Drivers could
/// not find the files themselves, and the cache of binaries wants one text. Each file is guarded,
/// so it counts only where it is first included. The result lives as long as the process.
std::string_view program_text(const std::vector<std::string>& files,
                              const std::string& generated = {});

}  // namespace mlgo::kernels
