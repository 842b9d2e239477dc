#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Reading and writing files, for every layer. Failures are Errors that name the path and the cause.
namespace mlgo {

/// The bytes of a file or pipe. Refuses a folder, and more than `max_bytes`.
std::string read_file(const std::string& path, std::size_t max_bytes);

struct DecodedText {
  std::string text;          ///< UTF-8 with no byte-order mark, and `\n` for every line end.
  bool was_encoded = false;  ///< It had a byte-order mark, or was UTF-16.
  bool had_lone_cr = false;
};

DecodedText decode_text(std::string_view bytes);

/// Text as editors and spreadsheets save it.
inline std::string read_text_file(const std::string& path, std::size_t max_bytes) {
  return decode_text(read_file(path, max_bytes)).text;
}

/// Readers see the old content or the new, never a part. Keeps permissions and follows links.
void replace_file(const std::string& path, std::string_view content);

/// Throws if `output` is one of `inputs`, under any name.
void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs);

}  // namespace mlgo
