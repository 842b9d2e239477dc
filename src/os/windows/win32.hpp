#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <cerrno>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

namespace mlgo::os {

inline std::wstring to_utf16(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

inline std::string to_utf8(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  const int size = static_cast<int>(wide.size());
  text.resize(
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), size, text.data(), 3 * size, nullptr, nullptr));
  return text;
}

/// Calls `fill(buffer, size)`, which gives the length of a path or variable, or 0 on failure.
template <typename Fill>
std::string text_from(Fill fill) {
  constexpr DWORD kLongest = 32768;  // Windows's own limit, in UTF-16 units.
  std::wstring wide(kLongest, L'\0');
  const DWORD size = fill(wide.data(), kLongest);
  wide.resize(size < kLongest ? size : 0);
  return to_utf8(wide);
}

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

/// Empty for both of Windows's ways to say that there is none.
inline Handle owned(HANDLE handle) {
  return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

inline std::error_code last_error() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

/// Sets `errno` to the nearest cause, and returns false.
inline bool fail_with(DWORD error) {
  const auto cause = std::system_category().default_error_condition(static_cast<int>(error));
  errno = cause.category() == std::generic_category() ? cause.value() : EIO;
  return false;
}

/// A file that is being read, scanned or deleted is refused for a moment, as if for good.
class BriefRefusals {
 public:
  /// Waits a little, unless this is another error or the moment has passed.
  bool may_pass(DWORD error) {
    constexpr int kMostTries = 100;
    constexpr DWORD kPauseMilliseconds = 5;
    if (error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION) return false;
    Sleep(kPauseMilliseconds);
    return ++tries_ < kMostTries;
  }

 private:
  int tries_ = 0;
};

}  // namespace mlgo::os
