#include "base/files.hpp"

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "base/text.hpp"
#include "mlgo/error.hpp"
#include "os/files.hpp"
#include "os/process.hpp"

namespace mlgo {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_for(const std::string& path, os::OpenFor use) {
  return {os::open_file(path, use), std::fclose};
}

[[noreturn]] void fail_to(const char* verb, const std::string& path, int cause) {
  throw Error(ErrorCode::Io,
              std::string("cannot ") + verb + " '" + printable(path) + "': " +
                  (cause == EISDIR ? "it is a folder" : std::generic_category().message(cause)));
}

[[noreturn]] void fail_too_large(const std::string& path, std::size_t max_bytes) {
  const std::string limit = max_bytes % (1 << 20) == 0 ? std::to_string(max_bytes >> 20) + " MiB"
                                                       : std::to_string(max_bytes) + " bytes";
  throw Error(ErrorCode::Io,
              "cannot read '" + printable(path) + "': it is over the limit of " + limit);
}

bool write_all(std::FILE* file, std::string_view content) {
  return (content.empty() || std::fwrite(content.data(), content.size(), 1, file) == 1) &&
         std::fflush(file) == 0;
}

}  // namespace

std::string read_file(const std::string& path, std::size_t max_bytes) {
  const File file = open_for(path, os::OpenFor::Reading);
  if (!file) fail_to("read", path, errno);
  std::error_code has_no_size;
  const std::uintmax_t known_size = fs::file_size(fs::u8path(path), has_no_size);
  if (!has_no_size && known_size > max_bytes) fail_too_large(path, max_bytes);

  std::string bytes;
  if (!has_no_size) bytes.reserve(static_cast<std::size_t>(known_size));
  char chunk[16384];
  while (!std::feof(file.get())) {
    const std::size_t size = std::fread(chunk, 1, sizeof chunk, file.get());
    if (std::ferror(file.get())) fail_to("read", path, errno);
    // A pipe has no size. Appending first would double the memory held at the limit.
    if (size > max_bytes - bytes.size()) fail_too_large(path, max_bytes);
    bytes.append(chunk, size);
  }
  return bytes;
}

void replace_file(const std::string& path, std::string_view content) {
  std::error_code ignored;
  const fs::file_status old = fs::status(fs::u8path(path), ignored);
  const bool exists = fs::exists(old);
  if (exists && !fs::is_regular_file(old)) {  // A pipe or device is written to, never replaced.
    const File stream = open_for(path, os::OpenFor::Writing);
    if (!stream || !write_all(stream.get(), content)) fail_to("write", path, errno);
    return;
  }
  // A rename would go past a file that its owner has made read-only.
  if (exists && !os::may_write(path)) fail_to("write", path, errno);

  static std::atomic<unsigned> serial{0};
  const std::string target = os::real_path(path);
  std::string temporary;
  File file(nullptr, std::fclose);
  do {
    const std::string name =
        ".mlgo-" + std::to_string(os::process_id()) + "-" + std::to_string(serial++) + ".tmp";
    temporary = fs::u8path(target).replace_filename(name).u8string();
    file = open_for(temporary, os::OpenFor::WritingNew);
  } while (!file && errno == EEXIST);
  if (!file) fail_to("write", path, errno);

  // Some file systems have no permissions.
  if (exists) fs::permissions(fs::u8path(temporary), old.permissions() & fs::perms::all, ignored);
  if (write_all(file.get(), content) && os::sync(file.get()) && std::fclose(file.release()) == 0 &&
      os::rename_over(temporary, target)) {
    return;
  }
  const int cause = errno;
  file.reset();
  fs::remove(fs::u8path(temporary), ignored);
  fail_to("write", path, cause);
}

void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs) {
  std::error_code ignored;
  if (!fs::is_regular_file(fs::u8path(output), ignored)) return;
  for (const std::string& input : inputs) {
    if (fs::equivalent(fs::u8path(input), fs::u8path(output), ignored)) {
      throw Error(ErrorCode::InvalidArgument, "the output '" + printable(output) +
                                                  "' would overwrite the input '" +
                                                  printable(input) + "'; choose another name");
    }
  }
}

}  // namespace mlgo
