#include "peers/library.hpp"

#include <filesystem>

#include "mlgo/error.hpp"
#include "os/files.hpp"
#include "os/libraries.hpp"

namespace mlgo::peers {

Library::Library(const std::vector<std::string>& names, const std::string& advice) {
  std::string first_cause;
  for (const std::string& name : names) {
    std::string cause;
    handle_ = os::open_library(name, cause);
    if (handle_ != nullptr) return;
    if (first_cause.empty()) first_cause = cause;
  }
  throw Error(ErrorCode::Unsupported, first_cause + ". " + advice);
}

void* Library::address_of(const char* name) const {
  void* address = os::find_symbol(handle_, name);
  if (address == nullptr) {
    throw Error(ErrorCode::Unsupported,
                file_name() + " has no " + name + "; install a newer version");
  }
  return address;
}

std::string Library::file_name() const {
  return std::filesystem::u8path(os::real_path(os::library_path(handle_))).filename().u8string();
}

}  // namespace mlgo::peers
