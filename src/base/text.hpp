#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <vector>

// Text handling that ignores the locale.
namespace mlgo {

inline constexpr std::uint32_t kMaxInteger = 2'147'483'647;
inline constexpr std::string_view kNonBreakingSpace = "\xC2\xA0";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

constexpr bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
int compare_ignoring_case(std::string_view left, std::string_view right) noexcept;
inline bool equal_ignoring_case(std::string_view left, std::string_view right) noexcept {
  return left.size() == right.size() && compare_ignoring_case(left, right) == 0;
}

/// These treat a non-breaking space as a space.
std::string_view trim_start(std::string_view text);
std::string_view trim(std::string_view text);

/// The line, from 1, that holds byte `offset`.
std::size_t line_at(std::string_view text, std::size_t offset);

/// `a, b or c`, when `last` is " or ".
std::string join(const std::vector<std::string>& parts, std::string_view last = ", ");

/// Valid UTF-8 on one line: control characters and stray bytes become `\xNN`.
std::string printable(std::string_view text);
/// The same, for a message of several lines.
std::string printable_lines(std::string_view text);
/// For messages: printable, shortened if long, and in single quotes.
std::string quote(std::string_view text);

/// Decimal digits alone, up to kMaxInteger.
std::optional<std::uint32_t> to_integer(std::string_view text);

/// `std::from_chars`, which libc++ lacks for these types. A number too small for its type is 0.
std::from_chars_result read_decimal(std::string_view text, float& value);
std::from_chars_result read_decimal(std::string_view text, double& value);

/// Nothing unless the whole text is a number of this type.
template <typename Number>
std::optional<Number> all_of_it_as(std::string_view text) {
  Number number = 0;
  const char* const last = text.data() + text.size();
  std::from_chars_result result{};
  if constexpr (std::is_integral_v<Number>) {
    result = std::from_chars(text.data(), last, number);
  } else {
    result = read_decimal(text, number);
  }
  return result.ec == std::errc() && result.ptr == last ? std::optional(number) : std::nullopt;
}

/// The shortest digits that read back as the same float, with no exponent.
std::string decimal(float value);

}  // namespace mlgo
