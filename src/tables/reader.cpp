#include "tables/reader.hpp"

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "tables/number.hpp"

namespace mlgo::tables {
namespace {

/// What comes with a table that is copied from Markdown: the rule under its header, or a fence.
bool is_markup(const Row& row, char separator) {
  const auto is_rule = [](const Cell& cell) {
    return cell.text.find_first_not_of("-:") == std::string::npos;
  };
  if (row.cells.size() == 1 && starts_with(row.text(0), "```")) return true;
  return separator == '|' && std::all_of(row.cells.begin(), row.cells.end(), is_rule);
}

}  // namespace

Reader::Reader(Source& source, const Schema& schema) : source_(source), schema_(schema) {
  const std::optional<Layout> first = find_layout(source, schema);
  is_blank_ = !first;
  if (first) layout_ = *first;
  row_.end = first ? first->first_row : source.text.size();
  if (const std::size_t nul = source.text.find('\0'); nul != std::string_view::npos) {
    source.warn(Doubt::NulByte, nul, "a NUL byte. If the file is damaged, rows may be missing");
  }
}

bool Reader::next() {
  while (row_.end < source_.text.size()) {
    const std::size_t start = row_.end;
    // A comment ends with its line, whatever quotes it holds.
    row_ = read_row(source_.text.substr(0, source_.next_line(start)), start, layout_.separator);
    if (row_.cells.empty() || is_markup(row_, layout_.separator)) continue;
    if (row_.open_quote && !is_comment(row_)) read_on_past_the_line();
    // With a number for m, it is a row whose notes only look like a header.
    if (!whole_number(text(Column::M))) {
      if (const auto further = further_layout(source_, schema_, start, layout_.separator)) {
        layout_ = *further;
        row_.end = further->first_row;
        continue;
      }
    }
    if (!is_comment(row_)) {
      check_width();
      return true;
    }
    note_comment();
  }
  return false;
}

// `#1 conv` may be a layer's name. `#8` where a size belongs can only be a row that is left out.
void Reader::note_comment() {
  if (!layout_.has_sizes(row_)) return;
  source_.warn(Doubt::CommentedRow, row_.cells.front().offset,
               "the row " + quote(row_.text(0)) +
                   " starts with #, so it is left out as a comment; remove the # to keep it");
}

void Reader::read_on_past_the_line() {
  row_ = read_row(source_.text, row_.start, layout_.separator);
  if (row_.open_quote) source_.fail(row_.cells.back().offset, "this quote is never closed");
  // Two stray quotes make one cell of all that lies between them.
  for (const Cell& cell : row_.cells) {
    const Source inside(cell.text, "");
    for (std::size_t at = 0; at < cell.text.size(); at = inside.next_line(at)) {
      const std::string_view lines = inside.text.substr(0, inside.next_line(at));
      if (!layout_.has_sizes(read_row(lines, at, layout_.separator))) continue;
      source_.warn(Doubt::RowInQuotes, cell.offset,
                   "this quote runs over a line that looks like a row, which is not read");
    }
  }
}

void Reader::check_width() {
  // Two rows run together where a file with no last newline has another joined to it.
  const std::size_t unnamed = schema_.without_header.size();
  if (!layout_.has_header() && whole_number(row_.text(unnamed))) {
    source_.warn(Doubt::ExtraCells, row_.cells[unnamed].offset,
                 "with no header, this number is not read. Have two rows run together, or is a "
                 "header missing?");
  }
  if (row_.cells.size() <= layout_.width) return;
  const std::size_t offset = row_.cells[layout_.width].offset;
  const std::string reason =
      "more cells than the header has; is there a separator inside a value, with no quotes?";
  if (!schema_.takes_extra_cells) source_.fail(offset, reason);
  source_.warn(Doubt::ExtraCells, offset, reason);
}

std::size_t Reader::offset_of(Column column) const {
  return row_.cells[std::min(layout_.place_of(column), row_.cells.size() - 1)].offset;
}

std::string_view Reader::needed_text(Column column) const {
  const std::string_view cell = text(column);
  if (cell.empty()) source_.fail(offset_of(column), "this row has no " + name_of(column));
  if (is_spreadsheet_error(cell)) {
    source_.fail(offset_of(column),
                 "expected a value for " + name_of(column) + ", saw " + quote(cell));
  }
  return cell;
}

Shape Reader::shape(std::uint32_t least_size, std::uint32_t largest_size) {
  const auto size = [&](Column column) {
    return static_cast<std::uint32_t>(whole(column, least_size, largest_size));
  };
  return {size(Column::M), size(Column::N), size(Column::K),
          text(Column::B).empty() ? 1 : size(Column::B)};
}

std::uint64_t Reader::count() {
  if (text(Column::Count).empty()) return 1;
  return whole(Column::Count, 0, std::numeric_limits<std::uint64_t>::max());
}

std::uint64_t Reader::whole(Column column, std::uint64_t least, std::uint64_t most) {
  const std::string_view cell = needed_text(column);
  const std::optional<std::uint64_t> number = whole_number(cell);
  if (!number) {
    source_.fail(offset_of(column), "expected a whole number in plain digits for " +
                                        name_of(column) + ", saw " + quote(cell));
  }
  if (*number < least || *number > most) {
    source_.fail(offset_of(column), name_of(column) + " must be from " + std::to_string(least) +
                                        " to " + std::to_string(most) + ", not " + quote(cell));
  }
  // Where commas separate the cells, a fraction starts with a point.
  if (const char mark = ambiguous_mark(cell); mark != 0 && mark != layout_.separator) {
    source_.warn(Doubt::Thousands, offset_of(column),
                 quote(cell) + " is read as " + std::to_string(*number) + ", since " +
                     name_of(column) + " cannot be a fraction");
  }
  note_split_number(column);
  return *number;
}

// With no quotes, `1,024` is two cells. Only the zero that leads the second gives it away.
void Reader::note_split_number(Column column) {
  const std::size_t place = layout_.place_of(column);
  if (layout_.separator != ',' || place == 0 || !starts_with(text(column), "0")) return;
  const std::string both = row_.cells[place - 1].text + ',' + row_.cells[place].text;
  if (ambiguous_mark(both) == 0) return;
  source_.warn(Doubt::SplitNumber, row_.cells[place - 1].offset,
               quote(both) + " is read as two cells; if it is one number, remove its comma");
}

}  // namespace mlgo::tables
