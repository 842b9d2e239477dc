#pragma once

namespace mlgo::loader {

/// A function of the library that `MLGO_OPENCL_LIBRARY` names, or else of the first of the system's
/// that has OpenCL. Throws an Error that says what was tried.
void* find_function(const char* name);

}  // namespace mlgo::loader
