#include "peers/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "mlgo/error.hpp"

namespace mlgo::peers {

Library::Library(const std::vector<std::string>& names, const std::string& advice) {
  std::string first_cause;
  for (const std::string& name : names) {
    handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (first_cause.empty()) first_cause = dlerror();
  }
  throw Error(ErrorCode::Unsupported, first_cause + ". " + advice);
}

void* Library::address_of(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) {
    throw Error(ErrorCode::Unsupported,
                file_name() + " has no " + name + "; install a newer version");
  }
  return address;
}

std::string Library::file_name() const {
  link_map* map = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, &map);
  return std::filesystem::canonical(map->l_name).filename().string();
}

}  // namespace mlgo::peers
