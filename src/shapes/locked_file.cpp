#include "shapes/locked_file.hpp"

#include <cerrno>
#include <system_error>

#include "base/text.hpp"
#include "mlgo/error.hpp"

namespace mlgo::shapes {
namespace {

[[noreturn]] void cannot_write(const std::string& path, const std::string& cause) {
  throw Error(ErrorCode::Io, "cannot write " + printable(path) + ": " + cause);
}

}  // namespace

LockedFile::LockedFile(std::string file_path, IfBusy if_busy)
    : ExclusiveFile(std::move(file_path)) {
  const Outcome outcome = acquire(/*wait=*/if_busy == IfBusy::Wait);
  if (outcome == Outcome::Failed) fail();
  if (outcome == Outcome::Busy) cannot_write(path(), "another process is writing it");
  if (outcome == Outcome::NotPlain) cannot_write(path(), "it is not a plain file");
}

bool LockedFile::append(std::string_view bytes) const {
  std::size_t end = 0;
  if (!find_end(end)) return false;
  if (write_at(end, bytes)) return true;
  const int cause = errno;
  truncate(end);
  errno = cause;
  return false;
}

void LockedFile::fail(std::string_view advice) const {
  const std::string cause = std::generic_category().message(errno);
  cannot_write(path(), cause + std::string(advice));
}

}  // namespace mlgo::shapes
