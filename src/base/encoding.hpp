#pragma once

#include <string>
#include <string_view>

namespace mlgo {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct DecodedText {
  std::string text;       ///< UTF-8 with no byte-order mark, and `\n` for every line end.
  bool had_mark = false;  ///< It began with a byte-order mark.
  bool was_utf16 = false;
  bool had_lone_cr = false;
  bool is_broken = false;  ///< The UTF-16 has half a character, and `text` stops there.
};

/// Text as editors and spreadsheets save it. Readers call `heuristics::decode`, which refuses a
/// broken text.
DecodedText decode_text(std::string_view bytes);

}  // namespace mlgo
