#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Reading and writing files, for every layer. Failures are Errors that name the path and the cause.
// Paths are UTF-8, so they go to std::filesystem by `u8path` and come back by `u8string`: on
// Windows, the plain conversions use another encoding.
namespace mlgo {

/// The bytes of a file or pipe. Refuses a folder, and more than `max_bytes`.
std::string read_file(const std::string& path, std::size_t max_bytes);

/// Readers see the old content or the new, never a part. Keeps permissions and follows links.
void replace_file(const std::string& path, std::string_view content);

/// Throws if `output` is one of `inputs`, under any name.
void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs);

}  // namespace mlgo
