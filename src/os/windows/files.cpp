#include "os/files.hpp"

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include "os/windows/win32.hpp"

namespace mlgo::os {

std::FILE* open_file(const std::string& path, OpenFor use) {
  const int flags = use == OpenFor::Reading   ? _O_RDONLY
                    : use == OpenFor::Writing ? _O_WRONLY | _O_CREAT | _O_TRUNC
                                              : _O_WRONLY | _O_CREAT | _O_EXCL;
  const std::wstring wide = to_utf16(path);
  const int descriptor =
      _wopen(wide.c_str(), flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
  if (descriptor < 0) {
    const DWORD attributes = GetFileAttributesW(wide.c_str());
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
      errno = EISDIR;
    }
    return nullptr;
  }
  std::FILE* file = _fdopen(descriptor, use == OpenFor::Reading ? "rb" : "wb");
  if (file == nullptr) _close(descriptor);
  return file;
}

bool may_write(const std::string& path) { return _waccess(to_utf16(path).c_str(), W_OK) == 0; }

bool sync(std::FILE* file) { return _commit(_fileno(file)) == 0; }

bool rename_over(const std::string& from, const std::string& to) {
  BriefRefusals refusals;
  while (!MoveFileExW(to_utf16(from).c_str(), to_utf16(to).c_str(), MOVEFILE_REPLACE_EXISTING)) {
    if (const DWORD error = GetLastError(); !refusals.may_pass(error)) return fail_with(error);
  }
  return true;
}

std::string real_path(const std::string& path) {
  const Handle file = owned(
      CreateFileW(to_utf16(path).c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  if (!file) return path;
  const std::string real = text_from([&](wchar_t* buffer, DWORD size) {
    return GetFinalPathNameByHandleW(file.get(), buffer, size, 0);
  });
  // The answer has a prefix that std::filesystem does not know.
  if (real.rfind(R"(\\?\UNC\)", 0) == 0) return '\\' + real.substr(7);
  return real.rfind(R"(\\?\)", 0) == 0 ? real.substr(4) : path;
}

}  // namespace mlgo::os
