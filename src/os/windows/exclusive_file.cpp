// Windows cannot replace a file that is open. So the lock is a second file beside it, which goes
// with its holder, and the file itself is open only during each call.
#include "os/exclusive_file.hpp"

#include "os/files.hpp"
#include "os/windows/win32.hpp"

namespace mlgo::os {
namespace {

Handle open_shared(const std::string& path, DWORD disposition = OPEN_EXISTING) {
  return owned(CreateFileW(to_utf16(path).c_str(), GENERIC_READ | GENERIC_WRITE,
                           FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                           disposition, FILE_ATTRIBUTE_NORMAL, nullptr));
}

/// Calls `action(handle)`, which returns false on failure, on the file with its position set.
template <typename Action>
bool at_offset(const std::string& path, std::size_t offset, Action action) {
  const Handle file = open_shared(path);
  LARGE_INTEGER position{};
  position.QuadPart = static_cast<LONGLONG>(offset);
  return (file && SetFilePointerEx(file.get(), position, nullptr, FILE_BEGIN) &&
          action(file.get())) ||
         fail_with(GetLastError());
}

}  // namespace

ExclusiveFile::Outcome ExclusiveFile::acquire(bool wait) {
  const DWORD attributes = GetFileAttributesW(to_utf16(path_).c_str());
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
    return Outcome::NotPlain;
  }
  const std::wstring lock_path = to_utf16(real_path(path_) + ".mlgo-lock");
  for (BriefRefusals refusals; handle_ == kNone;) {
    handle_ = reinterpret_cast<std::intptr_t>(CreateFileW(lock_path.c_str(), GENERIC_WRITE, 0,
                                                          nullptr, OPEN_ALWAYS,
                                                          FILE_FLAG_DELETE_ON_CLOSE, nullptr));
    if (handle_ != kNone) break;
    const DWORD error = GetLastError();
    if (error == ERROR_SHARING_VIOLATION) {
      if (!wait) return Outcome::Busy;
      refusals = {};
    }
    if (!refusals.may_pass(error)) {
      fail_with(error);
      return Outcome::Failed;
    }
  }

  const Handle file = open_shared(path_, OPEN_ALWAYS);
  if (file && GetFileType(file.get()) != FILE_TYPE_DISK) return Outcome::NotPlain;
  BY_HANDLE_FILE_INFORMATION facts{};
  if (!file || !GetFileInformationByHandle(file.get(), &facts)) {
    fail_with(GetLastError());
    return Outcome::Failed;
  }
  inode_ = std::uint64_t{facts.nFileIndexHigh} << 32 | facts.nFileIndexLow;
  size_ = std::uint64_t{facts.nFileSizeHigh} << 32 | facts.nFileSizeLow;
  return Outcome::Held;
}

void ExclusiveFile::release() {
  if (handle_ != kNone) CloseHandle(reinterpret_cast<HANDLE>(handle_));
  handle_ = kNone;
}

std::string ExclusiveFile::read_at(std::size_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  DWORD got = 0;
  at_offset(path_, offset, [&](HANDLE file) {
    return ReadFile(file, bytes.data(), static_cast<DWORD>(size), &got, nullptr);
  });
  bytes.resize(got);
  return bytes;
}

bool ExclusiveFile::write_at(std::size_t offset, std::string_view bytes) const {
  return at_offset(path_, offset, [&](HANDLE file) {
    DWORD written = 0;
    return WriteFile(file, bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr) &&
           written == bytes.size();
  });
}

bool ExclusiveFile::find_end(std::size_t& offset) const {
  LARGE_INTEGER end{};
  const bool is_known = at_offset(path_, 0, [&](HANDLE file) { return GetFileSizeEx(file, &end); });
  offset = static_cast<std::size_t>(end.QuadPart);
  return is_known;
}

bool ExclusiveFile::truncate(std::size_t size) const {
  return at_offset(path_, size, SetEndOfFile);
}

bool ExclusiveFile::sync() const { return at_offset(path_, 0, FlushFileBuffers); }

}  // namespace mlgo::os
