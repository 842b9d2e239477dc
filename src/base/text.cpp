#include "base/text.hpp"

#include <fast_float/fast_float.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>

namespace mlgo {
namespace {

/// The bytes of the character that starts `text`, or 0 for a control character or a stray byte.
std::size_t printable_length(std::string_view text) {
  const std::string_view start = text.substr(0, 4);
  const auto valid_end = utf8::find_invalid(start.begin(), start.end());
  if (valid_end == start.begin()) return 0;
  auto end = start.begin();
  const std::uint32_t code = utf8::next(end, valid_end);
  // A terminal also obeys the codes from 0x80 to 0x9F.
  const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  return is_control ? 0 : static_cast<std::size_t>(end - start.begin());
}

template <typename Number>
std::from_chars_result read_with_fast_float(std::string_view text, Number& value) {
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument) return {end, error};
  // Its versions differ in whether they report a number that is out of range.
  const bool overflows = std::isinf(value) && !is_letter(end[-1]);
  return {end, overflows ? std::errc::result_out_of_range : std::errc{}};
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

std::string to_upper(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c;
  return upper;
}

int compare_ignoring_case(std::string_view left, std::string_view right) noexcept {
  for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    if (const int difference = to_lower(left[i]) - to_lower(right[i])) return difference;
  }
  return (left.size() > right.size()) - (left.size() < right.size());
}

std::string_view trim_start(std::string_view text) {
  while (true) {
    if (!text.empty() && is_space(text.front())) {
      text.remove_prefix(1);
    } else if (text.substr(0, 2) == kNonBreakingSpace) {
      text.remove_prefix(2);
    } else {
      return text;
    }
  }
}

std::string_view trim(std::string_view text) {
  text = trim_start(text);
  while (true) {
    if (!text.empty() && is_space(text.back())) {
      text.remove_suffix(1);
    } else if (text.size() >= 2 && text.substr(text.size() - 2) == kNonBreakingSpace) {
      text.remove_suffix(2);
    } else {
      return text;
    }
  }
}

std::size_t line_at(std::string_view text, std::size_t offset) {
  text = text.substr(0, offset);
  return static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n')) + 1;
}

std::string join(const std::vector<std::string>& parts, std::string_view last) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += i + 1 == parts.size() ? last : ", ";
    text += parts[i];
  }
  return text;
}

std::string printable(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string shown;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    const std::size_t length = printable_length(text);
    if (length == 0) shown += {'\\', 'x', kHex[byte >> 4], kHex[byte & 15]};
    shown += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
    shown += printable(text.substr(0, end)) + '\n';
  }
  return shown + printable(text);
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  return "'" + printable(text.substr(0, kLongest)) + (text.size() > kLongest ? "...'" : "'");
}

std::optional<std::uint32_t> to_integer(std::string_view text) {
  const auto value = all_of_it_as<std::uint32_t>(text);
  return value > kMaxInteger ? std::nullopt : value;
}

std::from_chars_result read_decimal(std::string_view text, float& value) {
  return read_with_fast_float(text, value);
}

std::from_chars_result read_decimal(std::string_view text, double& value) {
  return read_with_fast_float(text, value);
}

std::string decimal(float value) {
  char digits[64];  // The longest is the least denormal: a sign, "0." and 45 places.
  return {digits, std::to_chars(digits, std::end(digits), value, std::chars_format::fixed).ptr};
}

}  // namespace mlgo
