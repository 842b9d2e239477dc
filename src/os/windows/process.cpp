#include "os/process.hpp"

#include "os/windows/win32.hpp"
// This needs <windows.h> first.
#include <psapi.h>

namespace mlgo::os {

std::int64_t process_id() { return GetCurrentProcessId(); }

std::optional<std::string> environment_variable(const char* name) {
  const std::wstring wide = to_utf16(name);
  if (GetEnvironmentVariableW(wide.c_str(), nullptr, 0) == 0) return std::nullopt;
  return text_from([&](wchar_t* buffer, DWORD size) {
    return GetEnvironmentVariableW(wide.c_str(), buffer, size);
  });
}

std::string user_cache_folder() { return environment_variable("LOCALAPPDATA").value_or(""); }

std::string user_data_folder() { return user_cache_folder(); }

std::vector<std::string> loaded_libraries() {
  DWORD bytes = 0;
  EnumProcessModules(GetCurrentProcess(), nullptr, 0, &bytes);
  std::vector<HMODULE> modules(bytes / sizeof(HMODULE));
  EnumProcessModules(GetCurrentProcess(), modules.data(), bytes, &bytes);
  std::vector<std::string> paths;
  for (HMODULE module : modules) {
    paths.push_back(text_from(
        [&](wchar_t* buffer, DWORD size) { return GetModuleFileNameW(module, buffer, size); }));
  }
  return paths;
}

void at_fork(void (* /*before*/)(), void (* /*in_child*/)()) {}

void at_main_thread_exit(void (* /*handler*/)()) {}

void at_exit_with_threads(void (* /*handler*/)()) {}

}  // namespace mlgo::os
