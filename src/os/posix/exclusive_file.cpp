#include "os/exclusive_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace mlgo::os {
namespace {

bool still_named(const struct stat& held, const std::string& path) {
  struct stat named {};
  return stat(path.c_str(), &named) == 0 && named.st_ino == held.st_ino &&
         named.st_dev == held.st_dev;
}

}  // namespace

ExclusiveFile::Outcome ExclusiveFile::acquire(bool wait) {
  while (true) {
    const int descriptor = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) return Outcome::Failed;
    handle_ = descriptor;
    const int operation = wait ? LOCK_EX : LOCK_EX | LOCK_NB;
    struct stat held {};
    const int error =
        flock(descriptor, operation) == 0 && fstat(descriptor, &held) == 0 ? 0 : errno;
    inode_ = held.st_ino;
    size_ = static_cast<std::uint64_t>(held.st_size);
    if (error == 0 && S_ISREG(held.st_mode) && still_named(held, path_)) return Outcome::Held;

    release();
    errno = error;
    if (error == EWOULDBLOCK) return Outcome::Busy;
    if (error != 0 && error != EINTR) return Outcome::Failed;
    if (error == 0 && !S_ISREG(held.st_mode)) return Outcome::NotPlain;
  }
}

void ExclusiveFile::release() {
  if (handle_ == kNone) return;
  // Closing alone would leave the lock with a child that another thread forked meanwhile.
  flock(static_cast<int>(handle_), LOCK_UN);
  close(static_cast<int>(handle_));
  handle_ = kNone;
}

std::string ExclusiveFile::read_at(std::size_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t got =
      pread(static_cast<int>(handle_), bytes.data(), size, static_cast<off_t>(offset));
  bytes.resize(got < 0 ? 0 : static_cast<std::size_t>(got));
  return bytes;
}

bool ExclusiveFile::write_at(std::size_t offset, std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = pwrite(static_cast<int>(handle_), bytes.data() + done,
                                   bytes.size() - done, static_cast<off_t>(offset + done));
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) done += static_cast<std::size_t>(written);
  }
  return true;
}

bool ExclusiveFile::find_end(std::size_t& offset) const {
  const off_t end = lseek(static_cast<int>(handle_), 0, SEEK_END);
  offset = static_cast<std::size_t>(end);
  return end >= 0;
}

bool ExclusiveFile::truncate(std::size_t size) const {
  return ftruncate(static_cast<int>(handle_), static_cast<off_t>(size)) == 0;
}

bool ExclusiveFile::sync() const { return fsync(static_cast<int>(handle_)) == 0; }

}  // namespace mlgo::os
