#include "os/libraries.hpp"

#include <dlfcn.h>

#include "os/process.hpp"

namespace mlgo::os {

void* open_library(const std::string& name, std::string& why_not) {
  void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) why_not = dlerror();
  return library;
}

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

std::string library_path(void* library) {
  // Only glibc can be asked. Elsewhere, opening a loaded file again gives the same handle.
  for (const std::string& path : loaded_libraries()) {
    void* other = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (other != nullptr) dlclose(other);
    if (other == library) return path;
  }
  return {};
}

std::vector<std::string> opencl_library_names() {
#ifdef __APPLE__
  return {"/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.dylib"};
#else
  // Android has no standard loader. Its vendors put OpenCL in a library of their own: Arm's is part
  // of its OpenGL ES driver, and Imagination's is libPVROCL.
  std::vector<std::string> names = {"libOpenCL.so.1", "libOpenCL.so", "libGLES_mali.so",
                                    "libmali.so", "libPVROCL.so"};
  const std::string lib = sizeof(void*) == 8 ? "/lib64/" : "/lib/";
  for (const char* root : {"/vendor", "/system/vendor", "/system"}) {
    for (const char* file : {"libOpenCL.so", "egl/libGLES_mali.so", "libPVROCL.so"}) {
      names.push_back(root + lib + file);
    }
  }
  return names;
#endif
}

}  // namespace mlgo::os
