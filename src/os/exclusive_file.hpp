#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace mlgo::os {

/// A file that at most one such object holds at a time, among all processes.
/// The lock follows the name: it holds for a file that the previous holder replaced or removed.
class ExclusiveFile {
 public:
  enum class Outcome { Held, Busy, NotPlain, Failed };

  explicit ExclusiveFile(std::string path) : path_(std::move(path)) {}
  ExclusiveFile(const ExclusiveFile&) = delete;
  ExclusiveFile& operator=(const ExclusiveFile&) = delete;
  ~ExclusiveFile() { release(); }

  /// Makes the file if need be. After `Failed`, the cause is in `errno`.
  Outcome acquire(bool wait);

  const std::string& path() const { return path_; }
  /// Both as they were when the lock was taken.
  std::uint64_t inode() const { return inode_; }
  std::uint64_t size() const { return size_; }

  /// Shorter where the file ends or cannot be read.
  std::string read_at(std::size_t offset, std::size_t size) const;

  // These return false with the cause in `errno`.

  bool write_at(std::size_t offset, std::string_view bytes) const;
  bool find_end(std::size_t& offset) const;
  bool truncate(std::size_t size) const;
  bool sync() const;

 private:
  static constexpr std::intptr_t kNone = -1;

  void release();

  std::string path_;
  std::intptr_t handle_ = kNone;
  std::uint64_t inode_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace mlgo::os
