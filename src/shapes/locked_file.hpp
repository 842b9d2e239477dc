#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace mlgo::shapes {

/// A file, made if need be, that no other process of ours holds meanwhile.
/// The lock follows the name: it holds for a file that the previous holder replaced or removed.
class LockedFile {
 public:
  enum class IfBusy { Wait, Throw };

  LockedFile(std::string path, IfBusy if_busy);
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;
  ~LockedFile();

  /// Both as they were when the lock was taken.
  std::uint64_t inode() const { return inode_; }
  std::uint64_t size() const { return size_; }

  /// Shorter where the file ends or cannot be read.
  std::string read_at(std::size_t offset, std::size_t size) const;

  // These return false with the cause in `errno`, which `fail` then throws.

  bool write_at(std::size_t offset, std::string_view bytes) const;
  /// Adds all of the bytes or none.
  bool append(std::string_view bytes) const;
  bool truncate(std::size_t size) const;
  bool sync() const;
  [[noreturn]] void fail(std::string_view advice = {}) const;

 private:
  void release() const;

  std::string path_;
  int descriptor_ = -1;
  std::uint64_t inode_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace mlgo::shapes
