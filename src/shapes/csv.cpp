#include "shapes/csv.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace mlgo::shapes {
namespace {

/// Starts on the opening quote, and returns the place after the closing one, or npos.
std::size_t read_quoted(std::string_view text, std::size_t at, std::string& content) {
  while (true) {
    const std::size_t quote = text.find('"', at + 1);
    if (quote == std::string_view::npos) return quote;
    content += text.substr(at + 1, quote - at - 1);
    at = quote + 1;
    if (at == text.size() || text[at] != '"') return at;
    content += '"';
  }
}

}  // namespace

CsvRow read_row(std::string_view text, std::size_t start, char separator) {
  CsvRow row;
  std::size_t at = start;
  std::size_t blank_cells = 0;  // Added only once a later cell has content.
  do {
    at = std::min(text.find_first_not_of(' ', at), text.size());
    Cell cell{{}, at};
    if (at < text.size() && text[at] == '"') at = read_quoted(text, at, cell.text);
    row.open_quote = at == std::string_view::npos;
    for (; at < text.size() && text[at] != separator && text[at] != '\n'; ++at) {
      cell.text += text[at];
    }
    cell.text = std::string(trim(cell.text));
    if (cell.text.empty() && !row.open_quote) {
      ++blank_cells;
      continue;
    }
    for (; blank_cells > 0; --blank_cells) row.cells.push_back({{}, cell.offset - blank_cells});
    row.cells.push_back(std::move(cell));
  } while (at < text.size() && text[at++] == separator);
  row.end = std::min(at, text.size());
  return row;
}

std::string quoted_if_needed(const std::string& text) {
  if (text.find_first_of(",;\t\"\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace mlgo::shapes
