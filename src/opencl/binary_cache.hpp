#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mlgo::opencl {

/// Compiled programs on disk, one file each. Safe between threads and processes.
///
/// A file holds a version line, a checksum, the whole key and the binary. Some drivers abort on a
/// damaged binary, so nothing that fails those checks is ever returned.
class BinaryCache {
 public:
  static constexpr std::uintmax_t kDefaultLimit = std::uintmax_t{256} << 20;

  /// `MLGO_CACHE_DIR`, else the XDG cache folder. Empty if there is no home either.
  static std::string default_folder();

  /// An empty `folder` turns the cache off.
  explicit BinaryCache(std::string folder, std::uintmax_t limit_bytes = kDefaultLimit);

  /// In `folder` if that is set, else in the default one.
  static BinaryCache chosen(const std::optional<std::string>& folder);
  /// Another cache within this one, with a limit of its own.
  BinaryCache subfolder(const std::string& name) const;

  bool is_on() const { return !folder_.empty(); }
  /// It is off, though nobody turned it off.
  bool lacks_a_folder() const { return lacks_a_folder_; }

  std::optional<std::string> find(std::string_view key) const;

  /// Then drops the files that were used longest ago, down to the limit. Throws if it cannot write.
  void store(std::string_view key, std::string_view binary) const;
  void erase(std::string_view key) const;

 private:
  std::string path_of(std::string_view key) const;
  void trim() const;

  std::string folder_;
  std::uintmax_t limit_bytes_;
  bool lacks_a_folder_ = false;
};

}  // namespace mlgo::opencl
