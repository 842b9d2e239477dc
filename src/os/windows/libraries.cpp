#include "os/libraries.hpp"

#include "os/windows/win32.hpp"

namespace mlgo::os {

void* open_library(const std::string& name, std::string& why_not) {
  const HMODULE library = LoadLibraryW(to_utf16(name).c_str());
  if (library == nullptr) why_not = name + ": " + last_error().message();
  return library;
}

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

std::string library_path(void* library) {
  return text_from([&](wchar_t* buffer, DWORD size) {
    return GetModuleFileNameW(static_cast<HMODULE>(library), buffer, size);
  });
}

std::vector<std::string> opencl_library_names() { return {"OpenCL.dll"}; }

}  // namespace mlgo::os
