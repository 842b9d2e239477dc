#include "shapes/locked_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/text.hpp"
#include "mlgo/error.hpp"

namespace mlgo::shapes {
namespace {

[[noreturn]] void cannot_write(const std::string& path, const std::string& cause) {
  throw Error(ErrorCode::Io, "cannot write " + printable(path) + ": " + cause);
}

bool still_named(const struct stat& held, const std::string& path) {
  struct stat named {};
  return stat(path.c_str(), &named) == 0 && named.st_ino == held.st_ino &&
         named.st_dev == held.st_dev;
}

}  // namespace

LockedFile::LockedFile(std::string path, IfBusy if_busy) : path_(std::move(path)) {
  while (true) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail();
    const int operation = if_busy == IfBusy::Wait ? LOCK_EX : LOCK_EX | LOCK_NB;
    struct stat held {};
    const int error =
        flock(descriptor_, operation) == 0 && fstat(descriptor_, &held) == 0 ? 0 : errno;
    inode_ = held.st_ino;
    size_ = static_cast<std::uint64_t>(held.st_size);
    if (error == 0 && S_ISREG(held.st_mode) && still_named(held, path_)) return;

    release();
    if (error == EWOULDBLOCK) cannot_write(path_, "another process is writing it");
    if (error != 0 && error != EINTR) cannot_write(path_, std::generic_category().message(error));
    if (error == 0 && !S_ISREG(held.st_mode)) cannot_write(path_, "it is not a plain file");
  }
}

LockedFile::~LockedFile() { release(); }

void LockedFile::release() const {
  // Closing alone would leave the lock with a child that another thread forked meanwhile.
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

std::string LockedFile::read_at(std::size_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t got = pread(descriptor_, bytes.data(), size, static_cast<off_t>(offset));
  bytes.resize(got < 0 ? 0 : static_cast<std::size_t>(got));
  return bytes;
}

bool LockedFile::write_at(std::size_t offset, std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = pwrite(descriptor_, bytes.data() + done, bytes.size() - done,
                                   static_cast<off_t>(offset + done));
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) done += static_cast<std::size_t>(written);
  }
  return true;
}

bool LockedFile::append(std::string_view bytes) const {
  const off_t end = lseek(descriptor_, 0, SEEK_END);
  if (end < 0) return false;
  if (write_at(static_cast<std::size_t>(end), bytes)) return true;
  const int cause = errno;
  truncate(static_cast<std::size_t>(end));
  errno = cause;
  return false;
}

bool LockedFile::truncate(std::size_t size) const {
  return ftruncate(descriptor_, static_cast<off_t>(size)) == 0;
}

bool LockedFile::sync() const { return fsync(descriptor_) == 0; }

void LockedFile::fail(std::string_view advice) const {
  const std::string cause = std::generic_category().message(errno);
  cannot_write(path_, cause + std::string(advice));
}

}  // namespace mlgo::shapes
