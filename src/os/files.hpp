#pragma once

#include <cstdio>
#include <string>

// What the standard library lacks for files. Paths are UTF-8 on Windows too. A failure leaves its
// cause in `errno`.
namespace mlgo::os {

enum class OpenFor { Reading, Writing, WritingNew };

/// Binary, and not inherited by other programs. Null on failure.
std::FILE* open_file(const std::string& path, OpenFor use);

bool may_write(const std::string& path);

/// Waits until what has been flushed is on the disk.
bool sync(std::FILE* file);

/// Gives a closed file the name `to`, in one step, in place of any file that has it.
bool rename_over(const std::string& from, const std::string& to);

/// With links followed; or as it is, if there is no such file.
std::string real_path(const std::string& path);

}  // namespace mlgo::os
