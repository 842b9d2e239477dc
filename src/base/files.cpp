#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "base/text.hpp"
#include "mlgo/error.hpp"

namespace mlgo {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_file(const std::string& path, const char* mode) {
  return {std::fopen(path.c_str(), mode), std::fclose};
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

void append_utf8(std::string& text, std::uint32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::uint32_t kLead[] = {0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLead[trailing] | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

std::string from_utf16(std::string_view bytes, bool is_big_endian) {
  constexpr std::uint32_t kReplacement = 0xFFFD;
  const auto unit = [&](std::size_t at) -> std::uint32_t {
    if (at + 1 >= bytes.size()) return kReplacement;
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return is_big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    std::uint32_t code = unit(at);
    if ((code & 0xFC00) == 0xD800 && (unit(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    } else if ((code & 0xF800) == 0xD800) {
      code = kReplacement;
    }
    append_utf8(text, code);
  }
  return text;
}

bool write_all(std::FILE* file, std::string_view content) {
  return (content.empty() || std::fwrite(content.data(), content.size(), 1, file) == 1) &&
         std::fflush(file) == 0;
}

std::string without_links(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> real(::realpath(path.c_str(), nullptr), std::free);
  return real ? real.get() : path;
}

}  // namespace

std::string read_file(const std::string& path, std::size_t max_bytes) {
  const File file = open_file(path, "rbe");
  struct stat status {};
  if (!file || ::fstat(fileno(file.get()), &status) != 0) fail_to("read", path, errno);
  if (S_ISDIR(status.st_mode)) fail_to("read", path, EISDIR);
  if (static_cast<std::uint64_t>(status.st_size) > max_bytes) fail_too_large(path, max_bytes);

  std::string bytes;
  bytes.reserve(static_cast<std::size_t>(status.st_size));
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

DecodedText decode_text(std::string_view bytes) {
  // With no mark, UTF-16 shows in the zero bytes of its first two characters.
  const auto has_zeros = [&](std::size_t at) {
    return bytes.size() >= 4 && !bytes[at] && !bytes[at + 2] && bytes[1 - at];
  };
  const bool is_little_endian = bytes.substr(0, 2) == "\xFF\xFE" || has_zeros(1);
  const bool is_big_endian = bytes.substr(0, 2) == "\xFE\xFF" || has_zeros(0);

  DecodedText decoded;
  std::string& text = decoded.text;
  decoded.was_encoded = is_little_endian || is_big_endian;
  text = decoded.was_encoded ? from_utf16(bytes, !is_little_endian) : std::string(bytes);
  const std::size_t start = text.compare(0, 3, "\xEF\xBB\xBF") == 0 ? 3 : 0;
  decoded.was_encoded |= start > 0;

  std::size_t kept = 0;
  for (std::size_t at = start; at < text.size(); ++at) {
    const bool is_cr = text[at] == '\r';
    if (is_cr && text[at + 1] == '\n') continue;
    decoded.had_lone_cr |= is_cr;
    text[kept++] = is_cr ? '\n' : text[at];
  }
  text.resize(kept);
  return decoded;
}

void replace_file(const std::string& path, std::string_view content) {
  struct stat old {};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {  // A pipe or device is written to, never replaced.
    const File stream = open_file(path, "wbe");
    if (!stream || !write_all(stream.get(), content)) fail_to("write", path, errno);
    return;
  }
  // A rename would go past a file that its owner has made read-only.
  if (exists && ::access(path.c_str(), W_OK) != 0) fail_to("write", path, errno);

  static std::atomic<unsigned> serial{0};
  const std::string target = without_links(path);
  const std::string folder = target.substr(0, target.rfind('/') + 1);
  std::string temporary;
  File file(nullptr, std::fclose);
  do {
    temporary =
        folder + ".mlgo-" + std::to_string(::getpid()) + "-" + std::to_string(serial++) + ".tmp";
    file = open_file(temporary, "wbxe");
  } while (!file && errno == EEXIST);
  if (!file) fail_to("write", path, errno);

  const int descriptor = fileno(file.get());
  if (exists) ::fchmod(descriptor, old.st_mode & 0777);  // Some file systems have no modes.
  if (!write_all(file.get(), content) || ::fsync(descriptor) != 0 ||
      std::rename(temporary.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    ::unlink(temporary.c_str());
    fail_to("write", path, cause);
  }
}

void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs) {
  struct stat written {};
  if (::stat(output.c_str(), &written) != 0 || !S_ISREG(written.st_mode)) return;
  for (const std::string& input : inputs) {
    struct stat source {};
    if (::stat(input.c_str(), &source) == 0 && source.st_dev == written.st_dev &&
        source.st_ino == written.st_ino) {
      throw Error(ErrorCode::InvalidArgument, "the output '" + printable(output) +
                                                  "' would overwrite the input '" +
                                                  printable(input) + "'; choose another name");
    }
  }
}

}  // namespace mlgo
