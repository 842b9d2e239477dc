#include "os/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

namespace mlgo::os {

std::FILE* open_file(const std::string& path, OpenFor use) {
  const int flags = use == OpenFor::Reading   ? O_RDONLY
                    : use == OpenFor::Writing ? O_WRONLY | O_CREAT | O_TRUNC
                                              : O_WRONLY | O_CREAT | O_EXCL;
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) return nullptr;
  std::FILE* file = fdopen(descriptor, use == OpenFor::Reading ? "r" : "w");
  if (file == nullptr) close(descriptor);
  return file;
}

bool may_write(const std::string& path) { return access(path.c_str(), W_OK) == 0; }

bool sync(std::FILE* file) { return fsync(fileno(file)) == 0; }

bool rename_over(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) == 0;
}

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> real(realpath(path.c_str(), nullptr), std::free);
  return real ? real.get() : path;
}

}  // namespace mlgo::os
