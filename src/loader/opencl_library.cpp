#include "loader/opencl_library.hpp"

#include "base/environment.hpp"
#include "base/text.hpp"
#include "mlgo/error.hpp"
#include "os/libraries.hpp"

namespace mlgo::loader {
namespace {

void* open_opencl() {
  const std::string chosen = environment("MLGO_OPENCL_LIBRARY");
  std::string tried;
  for (const std::string& name :
       chosen.empty() ? os::opencl_library_names() : std::vector{chosen}) {
    std::string why_not = name + ": it has no OpenCL functions";
    void* library = os::open_library(name, why_not);
    if (library != nullptr && os::find_symbol(library, "clGetPlatformIDs") != nullptr)
      return library;
    tried += "\n  " + printable(why_not);
  }
  throw Error(
      ErrorCode::NoDevice,
      (chosen.empty() ? "no OpenCL library loads. Install your GPU's OpenCL driver, or name "
                        "its library in MLGO_OPENCL_LIBRARY. These were tried:"
                      : "the library that MLGO_OPENCL_LIBRARY names cannot be used:") +
          tried);
}

}  // namespace

void* find_function(const char* name) {
  static void* const library = open_opencl();
  if (void* function = os::find_symbol(library, name)) return function;
  throw Error(ErrorCode::Unsupported, printable(os::library_path(library)) + " has no " + name +
                                          ", which is part of OpenCL 1.2");
}

}  // namespace mlgo::loader
