#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "heuristics/names.hpp"

namespace mlgo::heuristics {

/// Reads the kind of token that the parser asks for, since `8f32` is a number and a word where
/// `4090ti` is one name. Each reader throws a ParseError that says what it expected and saw.
class Lexer {
 public:
  /// The text, which must outlive the lexer, has been through `decode`.
  Lexer(std::string_view text, std::string file);

  bool at_end() const { return offset_ == text_.size(); }
  bool at_digit() const { return !at_end() && is_digit(text_[offset_]); }
  /// Where the next token starts.
  std::size_t offset() const { return offset_; }

  /// The next token as a word: a bracket, or all up to a comma, line end, bracket or comment.
  std::string_view peek() const;
  std::string_view take();

  bool accept(std::string_view keyword);
  void expect(std::string_view keyword);
  /// Moves past the next `keyword` in exactly this spelling, wherever it stands.
  void skip_past(std::string_view keyword);
  std::uint32_t integer(std::string_view what);
  float threshold();
  /// A word of the user's choosing, which may hold `#`.
  std::string_view name(std::string_view what);
  /// A name, or anything in double quotes.
  std::string free_text(std::string_view what);

  template <typename Enum, std::size_t Count>
  Enum one_of(const Names<Enum, Count>& names, bool acl_ignores_case = false) {
    const auto value = names.find(peek());
    if (!value) fail_expected(names.describe());
    take_keyword(acl_ignores_case ? peek() : names[*value]);
    return *value;
  }

  /// Between these, a token that is missing at the end of a line is blamed on the item's start.
  void begin_item(std::string_view kind);
  void end_item() { item_kind_ = {}; }

  [[noreturn]] void fail(std::size_t offset, const std::string& reason) const;
  [[noreturn]] void fail_expected(std::string_view what) const;

  /// Notes what would stop ACL here, once for each kind. `obstacle` is a literal.
  void note_for_acl(std::string_view obstacle);
  const std::vector<std::string>& acl_obstacles() const { return obstacles_; }

 private:
  std::string_view word(bool may_hold_hash) const;
  void take_keyword(std::string_view spelling);
  /// Moves past `length` bytes, and then past all that means nothing.
  void advance(std::size_t length);

  std::string_view text_;
  std::string file_;
  std::size_t offset_ = 0;
  std::string_view item_kind_;
  std::size_t item_offset_ = 0;
  std::vector<std::string_view> noted_;
  std::vector<std::string> obstacles_;
};

}  // namespace mlgo::heuristics
