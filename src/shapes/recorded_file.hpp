#pragma once

#include <optional>
#include <string>

#include "shapes/editable_text.hpp"
#include "shapes/locked_file.hpp"

namespace mlgo::shapes {

/// A shapes file that this process, and perhaps others, add counts to. It is whole at every moment.
/// Most additions cost a few system calls: a count's digits are overwritten, or a row is appended.
class RecordedFile {
 public:
  explicit RecordedFile(std::string path) : path_(std::move(path)) {}

  /// Removes from `counts` what it has saved, also when it throws.
  void take(Counts& counts);

  /// Whether a call was saved that would be read back as another type or transpose.
  bool has_dropped_traits() const { return has_dropped_traits_; }
  const std::string& path() const { return path_; }

 private:
  void read(const LockedFile& file);
  bool add_in_place(const LockedFile& file, const Call& call, std::uint64_t count);

  std::string path_;
  /// As it was last read or written. Its counts go stale, but its rows stay where they are for as
  /// long as the file has the same inode and size.
  std::optional<EditableText> known_;
  std::uint64_t inode_ = 0;
  bool has_dropped_traits_ = false;
};

}  // namespace mlgo::shapes
