#include "shapes/locked_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "mlgo/error.hpp"

namespace mlgo::shapes {
namespace {

[[noreturn]] void cannot_write(const std::string& path, const std::string& cause) {
  throw Error(ErrorCode::Io, "cannot write " + path + ": " + cause);
}

bool still_named(const struct stat& held, const std::string& path) {
  struct stat named {};
  return stat(path.c_str(), &named) == 0 && named.st_ino == held.st_ino &&
         named.st_dev == held.st_dev;
}

}  // namespace

LockedFile::LockedFile(const std::string& path, IfBusy if_busy) {
  while (true) {
    descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor_ < 0) cannot_write(path, std::generic_category().message(errno));
    const int operation = if_busy == IfBusy::Wait ? LOCK_EX : LOCK_EX | LOCK_NB;
    struct stat held {};
    const int error =
        flock(descriptor_, operation) == 0 && fstat(descriptor_, &held) == 0 ? 0 : errno;
    if (error == 0 && S_ISREG(held.st_mode) && still_named(held, path)) return;

    close(descriptor_);
    if (error == EWOULDBLOCK) cannot_write(path, "another process is writing it");
    if (error != 0 && error != EINTR) cannot_write(path, std::generic_category().message(error));
    if (error == 0 && !S_ISREG(held.st_mode)) cannot_write(path, "it is not a plain file");
  }
}

LockedFile::~LockedFile() { close(descriptor_); }

}  // namespace mlgo::shapes
