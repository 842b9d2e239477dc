#pragma once

#include <string>
#include <vector>

// Shared libraries that are opened while the program runs, and stay until it ends.
namespace mlgo::os {

/// Null on failure, with the library's name and the cause in `why_not`.
void* open_library(const std::string& name, std::string& why_not);

/// Null if the library has no such symbol.
void* find_symbol(void* library, const char* name);

/// The file that was loaded.
std::string library_path(void* library);

/// The names and paths under which this system may keep OpenCL, in the order to try them.
std::vector<std::string> opencl_library_names();

}  // namespace mlgo::os
