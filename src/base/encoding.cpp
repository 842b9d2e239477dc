#include "base/encoding.hpp"

#include <utf8.h>

#include <iterator>

#include "base/text.hpp"

namespace mlgo {
namespace {

std::u16string code_units(std::string_view bytes, bool is_big_endian) {
  std::u16string units((bytes.size() + 1) / 2, u'\uFFFD');  // An odd last byte stays as this.
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    units[at / 2] =
        static_cast<char16_t>(is_big_endian ? first << 8 | second : second << 8 | first);
  }
  return units;
}

}  // namespace

DecodedText decode_text(std::string_view bytes) {
  // With no mark, UTF-16 shows in the zero bytes of its first two characters.
  const auto has_zeros = [&](std::size_t at) {
    return bytes.size() >= 4 && !bytes[at] && !bytes[at + 2] && bytes[1 - at];
  };
  const bool is_little_endian = starts_with(bytes, "\xFF\xFE") || has_zeros(1);

  DecodedText decoded;
  std::string& text = decoded.text;
  decoded.was_utf16 = is_little_endian || starts_with(bytes, "\xFE\xFF") || has_zeros(0);
  if (decoded.was_utf16) {
    const std::u16string units = code_units(bytes, !is_little_endian);
    try {
      utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
    } catch (const utf8::invalid_utf16&) {
      decoded.is_broken = true;
    }
  } else {
    text = bytes;
  }
  decoded.had_mark = starts_with(text, kByteOrderMark);

  std::size_t kept = 0;
  for (std::size_t at = decoded.had_mark ? kByteOrderMark.size() : 0; at < text.size(); ++at) {
    const bool is_cr = text[at] == '\r';
    if (is_cr && text[at + 1] == '\n') continue;
    decoded.had_lone_cr |= is_cr;
    text[kept++] = is_cr ? '\n' : text[at];
  }
  text.resize(kept);
  return decoded;
}

}  // namespace mlgo
