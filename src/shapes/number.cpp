#include "shapes/number.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "base/text.hpp"

namespace mlgo::shapes {
namespace {

/// Takes `1.2544E+04`. `1.25E+04` fails, since digits may have been rounded away.
std::optional<std::uint64_t> scientific_number(std::string_view text) {
  const std::size_t e = text.find_first_of("eE");
  if (e == 0 || text.substr(e + 1, 1) != "+") return std::nullopt;
  std::string digits(text.substr(0, e));
  if (e > 1 && digits[1] != '.' && digits[1] != ',') return std::nullopt;
  digits.erase(1, 1);
  const std::optional<std::uint32_t> exponent = to_integer(text.substr(e + 2));
  if (!exponent || *exponent >= digits.size() ||
      digits.find_first_not_of('0', *exponent + 1) != std::string::npos) {
    return std::nullopt;
  }
  return to_integer(digits.substr(0, *exponent + 1));
}

}  // namespace

std::optional<std::uint64_t> whole_number(std::string_view text) {
  if (text.find_first_of("eE") != std::string_view::npos) return scientific_number(text);
  const std::size_t mark = text.find_last_of(".,");
  if (mark != std::string_view::npos && mark + 1 < text.size() &&
      text.find_first_not_of('0', mark + 1) == std::string_view::npos) {
    const bool could_be_group = text.size() - mark == 4 && mark <= 3;
    if (could_be_group) return std::nullopt;
    if (text.find(text[mark]) == mark) text = text.substr(0, mark);
  }
  std::string digits;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find_first_not_of("0123456789"), text.size());
    const bool is_last = length == text.size();
    if (digits.empty() ? length == 0 || (!is_last && length > 3) : length != 3) return std::nullopt;
    digits += text.substr(0, length);
    if (is_last) break;
    text.remove_prefix(length);
    const bool has_mark = text.front() == ',' || text.front() == '.' || text.front() == '\'';
    text = has_mark ? text.substr(1) : trim_start(text);
    if (text.empty()) return std::nullopt;
  }
  std::uint64_t number = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

}  // namespace mlgo::shapes
