#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Rows and cells. Lines end in `\n` or `\r\n`.
namespace mlgo::tables {

struct Cell {
  std::string text;        ///< Without its quotes, or the blanks around it.
  std::size_t offset = 0;  ///< Where it starts in the file's text.
};

struct Row {
  std::vector<Cell> cells;  ///< Up to the last one that is not empty.
  std::size_t start = 0;
  std::size_t end = 0;      ///< Where the next row starts.
  bool open_quote = false;  ///< The last cell's quote never closes.

  /// Empty past the last cell.
  std::string_view text(std::size_t place) const {
    return place < cells.size() ? std::string_view(cells[place].text) : std::string_view();
  }
};

/// Past any byte-order marks: each file that was joined to another may bring its own.
std::size_t first_cell_at(std::string_view text, std::size_t start);

/// Reads the row that starts at `start`.
Row read_row(std::string_view text, std::size_t start, char separator);

/// Where a cell's text lies, with its quotes and without the blanks around it.
struct Span {
  std::size_t offset = 0;
  std::size_t size = 0;
  std::size_t missing_separators = 0;  ///< Where the row ends before that cell, at `offset`.
};

Span span_of_cell(std::string_view text, std::size_t row_start, char separator, std::size_t place);

/// `#N/A`, `#DIV/0!`, `#NAME?`, or the `####` of a column that is too narrow.
bool is_spreadsheet_error(std::string_view text);

}  // namespace mlgo::tables
