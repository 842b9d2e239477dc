#include "measurements/journal.hpp"

#include <filesystem>

#include "base/encoding.hpp"
#include "measurements/format.hpp"
#include "mlgo/error.hpp"

namespace mlgo::measurements {

Journal::Journal(const std::string& path, const Run& run)
    : path_(path), file_(path, shapes::LockedFile::IfBusy::Throw), preamble_(to_line(run)) {
  const std::string bytes = read_bytes(path);
  earlier_ = parse(bytes, path);
  if (decode_text(bytes.substr(0, 4)).was_utf16) {
    throw Error(ErrorCode::Unsupported, "cannot append to " + path + ": save it as UTF-8 first");
  }
  size_ = earlier_.ends_in_half_a_line ? bytes.find_last_of("\r\n") + 1 : bytes.size();
  if (size_ > 0 && bytes[size_ - 1] != '\n') preamble_.insert(0, 1, '\n');
}

Journal::~Journal() {
  std::error_code ignored;
  if (size_ == 0) std::filesystem::remove(std::filesystem::u8path(path_), ignored);
  file_.sync();
}

void Journal::append(const std::vector<Row>& rows) {
  if (rows.empty()) return;
  std::string text = preamble_;
  for (const Row& row : rows) text += to_line(row);
  write(text);
}

void Journal::append_run(const std::string& line) {
  write(preamble_.rfind('\n', 0) == 0 ? '\n' + line : line);
}

void Journal::write(const std::string& text) {
  // Before its first row, a run drops the half line that an earlier one left.
  if (!(preamble_.empty() || file_.truncate(size_)) || !file_.append(text)) {
    file_.fail(". What it holds is kept, and the same command resumes");
  }
  size_ += text.size();
  preamble_.clear();
}

}  // namespace mlgo::measurements
