#include "opencl/binary_cache.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "mlgo/error.hpp"
#include "os/process.hpp"

namespace mlgo::opencl {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSuffix = ".mlgo-kernel";

std::string header_for(std::string_view key, std::string_view binary) {
  return "mlgo-kernel 1\n" + digest(binary) + "\n" + std::string(key) + '\0';
}

}  // namespace

std::string BinaryCache::default_folder() {
  if (const auto chosen = os::environment_variable("MLGO_CACHE_DIR")) return *chosen;
  const std::string caches = os::user_cache_folder();
  return caches.empty() ? "" : caches + "/mlgo";
}

BinaryCache::BinaryCache(std::string folder, std::uintmax_t limit_bytes)
    : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}

BinaryCache BinaryCache::chosen(const std::optional<std::string>& folder) {
  BinaryCache cache(folder.value_or(default_folder()));
  cache.lacks_a_folder_ = !cache.is_on() && !folder && !os::environment_variable("MLGO_CACHE_DIR");
  return cache;
}

BinaryCache BinaryCache::subfolder(const std::string& name) const {
  return BinaryCache(is_on() ? folder_ + "/" + name : "", limit_bytes_ / 64);
}

std::string BinaryCache::path_of(std::string_view key) const {
  return folder_ + "/" + digest(key) + std::string(kSuffix);
}

std::optional<std::string> BinaryCache::find(std::string_view key) const {
  const std::string path = path_of(key);
  std::error_code ignored;
  if (!is_on() || !fs::is_regular_file(fs::u8path(path), ignored)) return std::nullopt;
  std::string content;
  try {
    content = read_file(path, limit_bytes_);
  } catch (const Error&) {
    return std::nullopt;  // Another user's, or just dropped: a miss like any other.
  }
  const std::size_t start = header_for(key, {}).size();
  if (content.size() <= start) return std::nullopt;
  std::string binary = content.substr(start);
  if (content.compare(0, start, header_for(key, binary)) != 0) return std::nullopt;
  fs::last_write_time(fs::u8path(path), fs::file_time_type::clock::now(), ignored);
  return binary;
}

void BinaryCache::store(std::string_view key, std::string_view binary) const {
  if (!is_on()) return;
  std::error_code ignored;  // Writing then fails, and names the cause.
  fs::create_directories(fs::u8path(folder_), ignored);
  replace_file(path_of(key), header_for(key, binary).append(binary));
  trim();
}

void BinaryCache::erase(std::string_view key) const {
  std::error_code ignored;
  if (is_on()) fs::remove(fs::u8path(path_of(key)), ignored);
}

void BinaryCache::trim() const {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(fs::u8path(folder_), error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().extension() != kSuffix) continue;
    std::error_code gone;
    Entry entry{file->last_write_time(gone), file->file_size(gone), file->path()};
    if (!gone) entries.push_back(std::move(entry));
  }
  std::sort(entries.begin(), entries.end(),
            [](const Entry& left, const Entry& right) { return left.used > right.used; });
  std::uintmax_t kept = 0;
  for (const Entry& entry : entries) {
    kept += entry.bytes;
    if (kept > limit_bytes_) fs::remove(entry.path, error);
  }
}

}  // namespace mlgo::opencl
