#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mlgo::tables {

/// A reading that may not be what the file's author meant.
enum class Doubt : std::uint8_t {
  NulByte,
  RowAboveHeader,
  UnreadColumn,
  CommentedRow,
  RowInQuotes,
  ExtraCells,
  SplitNumber,
  Thousands,
  DecimalMark,
  BlankTime,
  UnreadCell,
};

/// A table's text, and what there is to say about places in it. The text must outlive it.
class Source {
 public:
  Source(std::string_view its_text, std::string name) : text(its_text), name_(std::move(name)) {}

  /// Throws a ParseError.
  [[noreturn]] void fail(std::size_t offset, const std::string& reason) const;
  void warn(Doubt doubt, std::size_t offset, const std::string& reason);

  /// The first of each kind, with a count of the rest: a table may have a million alike.
  std::vector<std::string> warnings() const;

  /// Where the line that holds `offset` ends, past its newline.
  std::size_t next_line(std::size_t offset) const;

  const std::string_view text;

 private:
  struct Warning {
    std::string first;
    std::size_t more = 0;
  };

  std::string name_;
  std::map<Doubt, Warning> warnings_;
};

}  // namespace mlgo::tables
