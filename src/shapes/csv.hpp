#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace mlgo::shapes {

struct Cell {
  std::string text;        ///< Without its quotes, or the blanks around it.
  std::size_t offset = 0;  ///< Where it starts in the file's text.
};

struct CsvRow {
  std::vector<Cell> cells;  ///< Up to the last one that is not empty.
  std::size_t end = 0;      ///< Where the next row starts.
  bool open_quote = false;  ///< The last cell's quote never closes.
};

/// Reads the row that starts at `start`. Lines end in `\n`.
CsvRow read_row(std::string_view text, std::size_t start, char separator);

/// A cell as it is written between commas.
std::string quoted_if_needed(const std::string& text);

}  // namespace mlgo::shapes
