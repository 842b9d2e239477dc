#pragma once

#include <cstdint>
#include <string_view>

#include "mlgo/error.hpp"
#include "mlgo/query.hpp"
#include "tables/layout.hpp"

namespace mlgo::tables {

/// Walks the rows of a table as people and spreadsheets save it. Shapes, queries and timings all
/// come through here, so they agree on columns and numbers. A fault is a ParseError.
class Reader {
 public:
  /// Both must outlive the reader.
  Reader(Source& source, const Schema& schema);

  /// Moves to the next row, past blanks, comments and headers. False at the end.
  bool next();

  const Row& row() const { return row_; }
  /// Whether the file has only blanks and comments, and so no layout.
  bool is_blank() const { return is_blank_; }
  /// That of the row, or at the end the last one.
  const Layout& layout() const { return layout_; }

  // The row's cells.

  bool has_column(Column column) const { return layout_.has(column); }
  /// Empty for a blank cell, or a column that the table lacks.
  std::string_view text(Column column) const { return row_.text(layout_.place_of(column)); }
  /// Refuses a blank, and a spreadsheet's error.
  std::string_view needed_text(Column column) const;
  /// A missing b is 1.
  Shape shape(std::uint32_t least_size, std::uint32_t largest_size);
  /// 1 if it is missing.
  std::uint64_t count();

  /// What `parse` makes of the cell. An Error that it throws gets the cell's place.
  template <typename Parse>
  auto parsed(Column column, Parse parse) const {
    const std::string_view cell = needed_text(column);
    try {
      return parse(cell);
    } catch (const Error& error) {
      source_.fail(offset_of(column), "in the column " + name_of(column) + ": " + error.what());
    }
  }

  std::size_t offset_of(Column column) const;

 private:
  void note_comment();
  void read_on_past_the_line();
  void check_width();
  std::uint64_t whole(Column column, std::uint64_t least, std::uint64_t most);
  void note_split_number(Column column);

  Source& source_;
  const Schema& schema_;
  bool is_blank_ = false;
  Layout layout_;
  Row row_;
};

}  // namespace mlgo::tables
