#include "heuristics/lexer.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "heuristics/parse_error.hpp"

namespace mlgo::heuristics {
namespace {

bool is_bracket(char c) { return c == '[' || c == ']'; }

}  // namespace

Lexer::Lexer(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {
  advance(0);
}

void Lexer::advance(std::size_t length) {
  offset_ += length;
  while (!at_end()) {
    const char c = text_[offset_];
    if (c == ',' || is_space(c)) {
      ++offset_;
    } else if (c == '#') {
      note_for_acl("a comment");
      offset_ = std::min(text_.find('\n', offset_), text_.size());
    } else if (text_.substr(offset_, 2) == kNonBreakingSpace) {
      note_for_acl("a non-breaking space");
      offset_ += 2;
    } else {
      return;
    }
  }
}

std::string_view Lexer::word(bool may_hold_hash) const {
  const std::string_view rest = text_.substr(offset_);
  if (rest.empty() || is_bracket(rest[0])) return rest.substr(0, 1);
  std::size_t length = 1;
  for (; length < rest.size(); ++length) {
    const char c = rest[length];
    if (c == ',' || c == '\n' || is_bracket(c)) break;
    if (c == '#' && (!may_hold_hash || is_space(rest[length - 1]))) break;
  }
  return trim(rest.substr(0, length));
}

std::string_view Lexer::peek() const { return word(false); }

std::string_view Lexer::take() {
  const std::string_view token = peek();
  advance(token.size());
  return token;
}

void Lexer::take_keyword(std::string_view spelling) {
  if (text_.substr(offset_, spelling.size()) != spelling) note_for_acl("a keyword in upper case");
  advance(spelling.size());
}

bool Lexer::accept(std::string_view keyword) {
  // The first test spares a scan of the word, which may be a long run of numbers and spaces.
  if (!equal_ignoring_case(text_.substr(offset_, keyword.size()), keyword) ||
      peek().size() != keyword.size()) {
    return false;
  }
  take_keyword(keyword);
  return true;
}

void Lexer::expect(std::string_view keyword) {
  if (!accept(keyword)) fail_expected(quote(keyword));
}

void Lexer::skip_past(std::string_view keyword) {
  offset_ = std::min(text_.find(keyword, offset_), text_.size());
  expect(keyword);
}

std::uint32_t Lexer::integer(std::string_view what) {
  std::size_t end = offset_;
  while (end < text_.size() && is_digit(text_[end])) ++end;
  if (end == offset_ || text_.substr(end, 1) == ".") {
    fail_expected(std::string(what) + " (an integer from 0)");
  }
  const std::string_view digits = text_.substr(offset_, end - offset_);
  const auto value = to_integer(digits);
  if (!value) fail(offset_, quote(digits) + " is above the limit of 2,147,483,647");
  advance(digits.size());
  return *value;
}

float Lexer::threshold() {
  const std::string_view rest = text_.substr(offset_);
  const bool is_negative = rest.substr(0, 1) == "-";
  const std::string_view digits = rest.substr(is_negative || rest.substr(0, 1) == "+");
  // read_decimal rounds once and ignores the locale, but it would also take `inf` and `nan`.
  if (digits.empty() || !(is_digit(digits[0]) || digits[0] == '.')) fail_expected("a threshold");
  float value = 0;
  const auto [end, error] = read_decimal(digits, value);
  const std::string_view number = rest.substr(0, static_cast<std::size_t>(end - rest.data()));
  const char next = number.size() < rest.size() ? rest[number.size()] : ',';
  if (error == std::errc::invalid_argument || next == '.' || is_letter(next)) {
    fail_expected("a threshold");
  }
  if (error == std::errc::result_out_of_range) {
    fail(offset_, "the threshold " + quote(number) + " is too large for a float32");
  }
  if (number.find_first_of("+-eE") != number.npos) {
    note_for_acl("a threshold with a sign or an exponent");
  } else if (number.find('.') == number.npos) {
    note_for_acl("a threshold with no dot");
  }
  advance(number.size());
  return is_negative ? -value : value;
}

std::string_view Lexer::name(std::string_view what) {
  const std::string_view token = word(true);
  if (token.empty() || is_bracket(token[0])) fail_expected(what);
  advance(token.size());
  return token;
}

std::string Lexer::free_text(std::string_view what) {
  if (text_.substr(offset_, 1) != "\"") {
    if (text_.substr(offset_, 1) == "<") fail_expected(what);
    return std::string(name(what));
  }
  std::string text;
  for (std::size_t at = offset_ + 1; at < text_.size() && text_[at] != '\n'; ++at) {
    if (text_[at] == '"') {
      advance(at + 1 - offset_);
      return text;
    }
    if (text_[at] != '\\') {
      text += text_[at];
      continue;
    }
    const std::string_view escape = text_.substr(at + 1, 3);
    unsigned char byte = 0;
    if (!escape.empty() && (escape[0] == '"' || escape[0] == '\\')) {
      text += text_[++at];
    } else if (escape.size() == 3 && escape[0] == 'x' &&
               std::from_chars(&escape[1], escape.data() + 3, byte, 16).ptr == escape.data() + 3) {
      text += static_cast<char>(byte);
      at += 3;
    } else {
      fail(at, R"(expected \", \\ or \x and two hexadecimal digits)");
    }
  }
  fail(offset_, "the quoted text is not closed on its line");
}

void Lexer::begin_item(std::string_view kind) {
  item_kind_ = kind;
  item_offset_ = offset_;
}

void Lexer::fail(std::size_t offset, const std::string& reason) const {
  throw error_at(file_, text_, offset, reason);
}

void Lexer::fail_expected(std::string_view what) const {
  const std::string reason = "expected " + std::string(what) + ", saw " +
                             (at_end() ? "the end of the file" : quote(peek()));
  if (!item_kind_.empty() && text_.find('\n', item_offset_) < offset_) {
    const std::string place = at_end() ? "" : " on line " + std::to_string(line_at(text_, offset_));
    fail(item_offset_, "incomplete " + std::string(item_kind_) + ": " + reason + place);
  }
  // At the end, point past the last text rather than at an empty line.
  fail(at_end() ? text_.find_last_not_of(" \t\n") + 1 : offset_, reason);
}

void Lexer::note_for_acl(std::string_view obstacle) {
  if (std::find(noted_.begin(), noted_.end(), obstacle) != noted_.end()) return;
  noted_.push_back(obstacle);
  obstacles_.push_back(std::string(obstacle) + " (first on line " +
                       std::to_string(line_at(text_, offset_)) + ")");
}

}  // namespace mlgo::heuristics
