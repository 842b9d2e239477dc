#include "tables/csv.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace mlgo::tables {
namespace {

constexpr std::size_t kNeverClosed = std::string_view::npos;

/// Starts on the opening quote, and returns the place after the closing one.
std::size_t read_quoted(std::string_view text, std::size_t at, std::string& content) {
  while (true) {
    const std::size_t quote = text.find('"', at + 1);
    if (quote == std::string_view::npos) return kNeverClosed;
    content += text.substr(at + 1, quote - at - 1);
    at = quote + 1;
    if (at == text.size() || text[at] != '"') return at;
    content += '"';
  }
}

/// Leaves `at` on what ends the cell, or as kNeverClosed.
Cell read_cell(std::string_view text, std::size_t& at, char separator) {
  at = std::min(text.find_first_not_of(' ', at), text.size());
  Cell cell{{}, at};
  if (at < text.size() && text[at] == '"') at = read_quoted(text, at, cell.text);
  for (; at < text.size() && text[at] != separator && text[at] != '\n'; ++at) cell.text += text[at];
  cell.text = std::string(trim(cell.text));
  return cell;
}

}  // namespace

std::size_t first_cell_at(std::string_view text, std::size_t start) {
  while (starts_with(text.substr(start), kByteOrderMark)) start += kByteOrderMark.size();
  return start;
}

Row read_row(std::string_view text, std::size_t start, char separator) {
  Row row{{}, start};
  std::size_t at = first_cell_at(text, start);
  std::size_t blank_cells = 0;  // Added only once a later cell has content.
  do {
    Cell cell = read_cell(text, at, separator);
    row.open_quote = at == kNeverClosed;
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

Span span_of_cell(std::string_view text, std::size_t row_start, char separator, std::size_t place) {
  for (std::size_t at = first_cell_at(text, row_start);; --place, ++at) {
    const std::size_t offset = read_cell(text, at, separator).offset;
    const std::string_view whole = text.substr(offset, at - offset);
    const std::string_view content = trim(whole);
    const std::size_t start = offset + (content.empty() ? 0 : content.data() - whole.data());
    if (place == 0) return {start, content.size()};
    if (at >= text.size() || text[at] != separator) return {start + content.size(), 0, place};
  }
}

bool is_spreadsheet_error(std::string_view text) {
  return text == "#N/A" ||
         (text.size() > 2 && text.front() == '#' && text.find(' ') == std::string_view::npos &&
          std::string_view("!?#").find(text.back()) != std::string_view::npos);
}

}  // namespace mlgo::tables
