#include "measurements/journal.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/files.hpp"
#include "measurements/format.hpp"
#include "mlgo/error.hpp"

namespace mlgo::measurements {

Journal::Journal(const std::string& path, const Run& run)
    : path_(path), file_(path, shapes::LockedFile::IfBusy::Throw), preamble_(to_line(run)) {
  const std::string bytes = read_bytes(path);
  earlier_ = parse(bytes, path);
  if (decode_text(bytes.substr(0, 4)).was_encoded && bytes[0] != '\xEF') {
    throw Error(ErrorCode::Unsupported, "cannot append to " + path + ": save it as UTF-8 first");
  }
  size_ = earlier_.ends_in_half_a_line ? bytes.find_last_of("\r\n") + 1 : bytes.size();
  if (size_ > 0 && bytes[size_ - 1] != '\n') preamble_.insert(0, 1, '\n');
}

Journal::~Journal() {
  if (size_ == 0) unlink(path_.c_str());
  fsync(file_.descriptor());
}

void Journal::append(const std::vector<Row>& rows) {
  if (rows.empty()) return;
  const auto drop_partial_line = [&] {
    return ftruncate(file_.descriptor(), static_cast<off_t>(size_)) == 0;
  };
  const auto fail = [&] {
    const std::string cause = std::generic_category().message(errno);
    drop_partial_line();
    throw Error(ErrorCode::Io, "cannot write " + path_ + ": " + cause +
                                   ". What it holds is kept, and the same command resumes");
  };
  if (!preamble_.empty() && !drop_partial_line()) fail();

  std::string text = preamble_;
  for (const Row& row : rows) text += to_line(row);
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t written = write(file_.descriptor(), text.data() + done, text.size() - done);
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) done += static_cast<std::size_t>(written);
  }
  size_ += text.size();
  preamble_.clear();
}

}  // namespace mlgo::measurements
