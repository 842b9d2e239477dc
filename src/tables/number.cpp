#include "tables/number.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"

namespace mlgo::tables {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";
/// The last two are the narrow space of French and the apostrophe of Swiss spreadsheets.
constexpr std::string_view kThousandsMarks[] = {
    ",", ".", "'", " ", kNonBreakingSpace, "\xE2\x80\xAF", "\xE2\x80\x99"};

bool is_digits(std::string_view text) { return text.find_first_not_of(kDigits) == kNowhere; }

/// The digits of `1024` or `1,024`: groups of three, with one kind of mark between them.
std::optional<std::string> without_thousands_marks(std::string_view text) {
  const std::size_t lead = text.find_first_not_of(kDigits);
  std::string digits(text.substr(0, lead));
  if (lead == kNowhere) return digits;
  if (lead == 0 || lead > 3 || text.front() == '0') return std::nullopt;

  text.remove_prefix(lead);
  const std::string_view mark = text.substr(0, text.find_first_of(kDigits));
  if (std::count(std::begin(kThousandsMarks), std::end(kThousandsMarks), mark) == 0) {
    return std::nullopt;
  }
  for (; !text.empty(); text.remove_prefix(mark.size() + 3)) {
    if (!starts_with(text, mark)) return std::nullopt;
    const std::string_view group = text.substr(mark.size(), 3);
    if (group.size() != 3 || !is_digits(group)) return std::nullopt;
    digits += group;
  }
  return digits;
}

/// The place of the last point or comma, unless it repeats and so marks thousands.
std::size_t decimal_mark_at(std::string_view text) {
  const std::size_t mark = text.find_last_of(".,");
  return mark != kNowhere && text.find(text[mark]) == mark ? mark : kNowhere;
}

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
  if (text.find_first_of("eE") != kNowhere) return scientific_number(text);
  const std::size_t mark = decimal_mark_at(text);
  if (mark != kNowhere && mark + 1 < text.size() &&
      text.find_first_not_of('0', mark + 1) == kNowhere) {
    if (ambiguous_mark(text) != 0) return std::nullopt;
    text = text.substr(0, mark);
  }
  const std::optional<std::string> digits = without_thousands_marks(text);
  return digits ? all_of_it_as<std::uint64_t>(*digits) : std::nullopt;
}

std::optional<Decimal> decimal_number(std::string_view text) {
  if (starts_with(text, "+")) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, text.find_first_of("eE"));
  const std::size_t mark = decimal_mark_at(digits);
  std::optional<std::string> plain = without_thousands_marks(digits.substr(0, mark));
  if (!plain) return std::nullopt;
  *plain += mark == kNowhere ? std::string(text.substr(digits.size()))
                             : '.' + std::string(text.substr(mark + 1));
  const std::optional<double> value = all_of_it_as<double>(*plain);
  if (!value) return std::nullopt;
  return Decimal{*value, mark == kNowhere ? '\0' : text[mark]};
}

char ambiguous_mark(std::string_view text) {
  const std::size_t mark = text.find_first_not_of(kDigits);
  const bool is_one_group = mark != kNowhere && text.size() == mark + 4 &&
                            (text[mark] == '.' || text[mark] == ',') &&
                            without_thousands_marks(text);
  return is_one_group ? text[mark] : '\0';
}

}  // namespace mlgo::tables
