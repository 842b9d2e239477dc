#include "shapes/recorded_file.hpp"

#include <charconv>

#include "base/arithmetic.hpp"
#include "base/files.hpp"
#include "shapes/reader.hpp"

namespace mlgo::shapes {
namespace {

/// Nothing unless the row is as it was, but for a count in plain digits.
std::optional<std::uint64_t> count_now(std::string_view was, std::string_view is, std::size_t at,
                                       std::size_t digits) {
  if (is.size() != was.size() || is.substr(0, at) != was.substr(0, at) ||
      is.substr(at + digits) != was.substr(at + digits)) {
    return std::nullopt;
  }
  std::uint64_t count = 0;
  const char* const last = is.data() + at + digits;
  const auto [end, error] = std::from_chars(is.data() + at, last, count);
  return error == std::errc() && end == last ? std::optional(count) : std::nullopt;
}

bool drops_traits(const EditableText& text, const Call& call) {
  const Traits& whole = call.second;
  const Traits kept = text.kept_of(call).second;
  return kept.dtype.value_or(DataType::F32) != whole.dtype.value_or(DataType::F32) ||
         transpose_text(kept) != transpose_text(whole);
}

}  // namespace

void RecordedFile::take(Counts& counts) {
  const LockedFile file(path_, LockedFile::IfBusy::Wait);
  if (!known_ || inode_ != file.inode() || known_->text().size() != file.size()) read(file);
  for (auto entry = counts.begin(); entry != counts.end();) {
    has_dropped_traits_ |= known_ && drops_traits(*known_, entry->first);
    entry =
        add_in_place(file, entry->first, entry->second) ? counts.erase(entry) : std::next(entry);
  }
  if (counts.empty()) return;

  const EditableText before(read_file(path_, kMaxFileBytes), path_);
  known_.reset();
  // Parsed before it is written, so that a file which we cannot read is never left behind.
  const EditableText after(before.with(counts), path_);
  replace_file(path_, after.text());
  counts.clear();
}

void RecordedFile::read(const LockedFile& file) {
  known_.emplace(read_file(path_, kMaxFileBytes), path_);
  inode_ = file.inode();
}

bool RecordedFile::add_in_place(const LockedFile& file, const Call& call, std::uint64_t count) {
  if (!known_ || !known_->is_ready()) return false;
  const EditableText::Place* row = known_->find(call);
  if (!row) {
    // If this fails, the sizes differ, so the file is read again the next time.
    if (!file.append(known_->append(call, count))) file.fail();
    return true;
  }

  const tables::Span cell = known_->count_cell(*row);
  const std::string_view was =
      std::string_view(known_->text()).substr(row->start, row->end - row->start);
  const std::optional<std::uint64_t> old =
      count_now(was, file.read_at(row->start, was.size()), cell.offset - row->start, cell.size);
  if (!old) return false;
  const std::string digits = std::to_string(plus(*old, count));
  if (digits.size() != cell.size) return false;
  if (!file.write_at(cell.offset, digits)) file.fail();
  return true;
}

}  // namespace mlgo::shapes
