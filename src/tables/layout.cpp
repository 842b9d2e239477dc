#include "tables/layout.hpp"

#include <algorithm>
#include <bitset>

#include "base/text.hpp"
#include "tables/number.hpp"
#include "types/types.hpp"

namespace mlgo::tables {
namespace {

/// Tabs and semicolons come first, since those forms may have commas inside their numbers.
constexpr char kSeparators[] = {'\t', ';', ',', '|'};

/// One line alone, whatever quotes it leaves open.
Row line_as_row(const Source& source, std::size_t start, char separator) {
  return read_row(source.text.substr(0, source.next_line(start)), start, separator);
}

/// A column's name may be wrapped over a few lines. A title's stray quote is not followed.
Row header_as_row(const Source& source, std::size_t start, char separator) {
  constexpr int kMostLines = 8;  // Keeps the time in proportion to a file of stray quotes.
  Row line = line_as_row(source, start, separator);
  if (!line.open_quote || is_comment(line)) return line;
  std::size_t end = start;
  for (int count = 0; count < kMostLines; ++count) end = source.next_line(end);
  Row wrapped = read_row(source.text.substr(0, end), start, separator);
  return wrapped.open_quote || line.cells.size() == 1 ? line : wrapped;
}

/// A line that names two or more of our columns.
struct Header {
  std::size_t start = 0;
  char separator = ',';
  std::size_t columns = 0;
  bool is_complete = false;  // It names every required column.
};

Header header_in(const Row& row, const Schema& schema, char separator) {
  std::bitset<kColumnCount> found;
  for (const Cell& cell : row.cells) {
    if (const auto named = column_named(cell.text, schema)) {
      found.set(static_cast<std::size_t>(named->column));
    }
  }
  const auto is_found = [&](Column column) { return found[static_cast<std::size_t>(column)]; };
  return {row.start, separator, found.count(),
          std::all_of(schema.required.begin(), schema.required.end(), is_found)};
}

/// Whether the first line below that is not a comment has a cell for each of the row's, with no
/// other header on the way.
bool heads_the_rows_below(const Source& source, const Schema& schema, const Row& row,
                          char separator) {
  constexpr int kMostLinesBetween = 100;  // Keeps the time in proportion to a file of comments.
  std::size_t at = row.end;
  for (int line = 0; line < kMostLinesBetween && at < source.text.size(); ++line) {
    const Row below = line_as_row(source, at, separator);
    if (header_in(below, schema, separator).is_complete) return false;
    if (!below.cells.empty() && !is_comment(below)) {
      return span_of_cell(source.text.substr(0, below.end), at, separator, row.cells.size() - 1)
                 .missing_separators == 0;
    }
    at = below.end;
  }
  return false;
}

/// A header may start with `#`: NumPy's does, and so does one whose first column numbers the rows.
bool is_commented_header(const Source& source, const Schema& schema, const Row& row,
                         const Header& header, bool is_first) {
  if (row.cells.size() < 3) return false;
  if (column_named(row.text(0), schema)) return header.is_complete || is_first;
  if (!header.is_complete) return false;
  return row.text(0) == "#" ||
         (is_first && heads_the_rows_below(source, schema, row, header.separator));
}

/// With the separator that finds the most of our columns, since other columns' names may hold any.
/// Commas win a tie, so that what we write always reads back.
std::optional<Header> header_at(const Source& source, const Schema& schema, std::size_t start,
                                bool is_first) {
  std::optional<Header> best;
  for (const char separator : kSeparators) {
    const Row row = header_as_row(source, start, separator);
    const Header header = header_in(row, schema, separator);
    if (header.columns < 2) continue;
    if (is_comment(row) && !is_commented_header(source, schema, row, header, is_first)) continue;
    if (!best || header.columns > best->columns ||
        (header.columns == best->columns && separator == ',')) {
      best = header;
    }
  }
  return best;
}

std::string expected_columns(const Schema& schema) {
  std::vector<std::string> names(schema.required.size());
  std::transform(schema.required.begin(), schema.required.end(), names.begin(), name_of);
  return "expected " + schema.what_else + "the columns " + join(names, " and ");
}

/// The first of a person's own columns that may be meant as this one.
const Cell* lookalike_of(Column column, const Row& row, const Layout& layout) {
  for (std::size_t place = 0; place < row.cells.size(); ++place) {
    if (!layout.reads(place) && resembles(row.text(place), column)) return &row.cells[place];
  }
  return nullptr;
}

void place_columns(Source& source, const Schema& schema, const Row& row, Layout& layout) {
  std::bitset<kColumnCount> has_own_name;
  for (const bool aliases : {false, true}) {
    for (std::size_t place = 0; place < row.cells.size(); ++place) {
      const Cell& cell = row.cells[place];
      const std::optional<NamedColumn> named = column_named(cell.text, schema);
      if (!named || named->is_alias != aliases) continue;
      const auto number = static_cast<std::size_t>(named->column);
      if (!layout.has(named->column)) {
        layout.place(named->column, place);
        has_own_name[number] = !aliases;
      } else if (aliases && has_own_name[number]) {
        source.warn(Doubt::UnreadColumn, cell.offset,
                    "the column " + quote(cell.text) + " is not read, as another is named " +
                        name_of(named->column));
      } else {
        source.fail(cell.offset, "a second column for " + name_of(named->column));
      }
    }
  }
}

Layout read_header(Source& source, const Schema& schema, const Header& header) {
  Row row = line_as_row(source, header.start, header.separator);
  if (row.open_quote) row = read_row(source.text, header.start, header.separator);
  if (row.open_quote) source.fail(row.cells.back().offset, "this quote is never closed");
  Layout layout{header.separator, header.start, row.end, row.cells.size()};
  layout.places.fill(kAbsent);
  place_columns(source, schema, row, layout);

  for (const Column column : schema.required) {
    if (layout.has(column)) continue;
    const Cell* near = lookalike_of(column, row, layout);
    source.fail(near ? near->offset : row.cells.front().offset,
                "no column is named " + name_of(column) +
                    (near ? ", and " + quote(near->text) + " is not read as it" : ""));
  }
  std::string unread;
  std::size_t offset = kAbsent;
  for (const Column column : schema.optional) {
    const Cell* near = layout.has(column) ? nullptr : lookalike_of(column, row, layout);
    if (!near) continue;
    unread += (unread.empty() ? "" : ". So is ") + quote(near->text) +
              (unread.empty() ? " is ignored" : "") + ": if it means " + name_of(column) +
              ", name it so";
    offset = std::min(offset, near->offset);
  }
  if (!unread.empty()) source.warn(Doubt::UnreadColumn, offset, "the column " + unread);
  return layout;
}

Layout without_header(const Schema& schema, char separator, std::size_t start) {
  Layout layout{separator, start, start};
  layout.places.fill(kAbsent);
  for (std::size_t place = 0; place < schema.without_header.size(); ++place) {
    layout.place(schema.without_header[place], place);
  }
  return layout;
}

bool is_sound_row(const Layout& layout, const Row& row) {
  return layout.has_sizes(row) && (!layout.has(Column::Dtype) ||
                                   types::find_data_type(row.text(layout.place_of(Column::Dtype))));
}

/// Such a line is more likely a row with a fault than a title.
bool is_mostly_numbers(const Row& row) {
  const auto ends_in_digit = [](const Cell& cell) {
    return !cell.text.empty() && is_digit(cell.text.back());
  };
  return std::count_if(row.cells.begin(), row.cells.end(), ends_in_digit) >= 3 ||
         (to_integer(row.text(0)) && to_integer(row.text(1)));
}

/// What lies above a table's header or first sound row.
class Preamble {
 public:
  Preamble(Source& source, const Schema& schema) : source_(source), schema_(schema) {}

  std::optional<Layout> read() {
    for (std::size_t at = 0; at < source_.text.size(); at = source_.next_line(at)) {
      const std::optional<Header> header = header_at(source_, schema_, at, /*is_first=*/true);
      if (header && header->is_complete) {
        if (faulty_row_) {
          source_.warn(Doubt::RowAboveHeader, faulty_row_->start,
                       "this line is above the header, so it is not read as a row");
        }
        return read_header(source_, schema_, *header);
      }
      if (const std::optional<Layout> layout = look_at_line(at)) return headless(*layout);
      if (header && !faulty_row_) partial_header_ = header;
    }
    if (first_title_ == kAbsent && !partial_header_) return std::nullopt;
    if (!partial_header_ && source_.text.find('\0') != std::string_view::npos) {
      source_.fail(0, "this is not text. Unpack it, or save it as CSV");
    }
    if (faulty_row_ && !schema_.without_header.empty()) return headless(*faulty_row_);
    if (partial_header_) return read_header(source_, schema_, *partial_header_);
    source_.fail(first_title_, expected_columns(schema_) + ", between commas, semicolons or tabs");
  }

 private:
  /// A layout if the line is a sound row.
  std::optional<Layout> look_at_line(std::size_t start) {
    bool has_many_cells = false;
    for (const char separator : kSeparators) {
      const Row row = line_as_row(source_, start, separator);
      if (row.cells.empty() || is_comment(row)) continue;
      const Layout layout = without_header(schema_, separator, start);
      if (is_sound_row(layout, row)) return layout;
      if (!faulty_row_ && is_mostly_numbers(row)) faulty_row_ = layout;
      has_many_cells |= row.cells.size() >= 3;
      first_title_ = std::min(first_title_, start);
    }
    if (has_many_cells && !faulty_row_) strange_header_ = start;
    return std::nullopt;
  }

  Layout headless(const Layout& layout) {
    if (partial_header_) return read_header(source_, schema_, *partial_header_);
    // Taking such a line for a title would read the columns in an order that it may not mean.
    if (strange_header_ != kAbsent) source_.fail(strange_header_, expected_columns(schema_));
    return faulty_row_.value_or(layout);
  }

  Source& source_;
  const Schema& schema_;
  std::size_t first_title_ = kAbsent;
  std::size_t strange_header_ = kAbsent;
  std::optional<Header> partial_header_;
  std::optional<Layout> faulty_row_;
};

}  // namespace

bool Layout::reads(std::size_t place) const {
  return std::find(places.begin(), places.end(), place) != places.end();
}

bool Layout::has_sizes(const Row& row) const {
  const auto is_whole = [&](Column column) { return whole_number(row.text(place_of(column))); };
  return is_whole(Column::M) && is_whole(Column::N) && is_whole(Column::K);
}

std::optional<Layout> find_layout(Source& source, const Schema& schema) {
  return Preamble(source, schema).read();
}

std::optional<Layout> further_layout(Source& source, const Schema& schema, std::size_t start,
                                     char separator) {
  const std::optional<Header> header = header_at(source, schema, start, /*is_first=*/false);
  if (!header) return std::nullopt;
  // `# m,n,k` among rows that have another separator is only a comment.
  const Row row = line_as_row(source, start, header->separator);
  if (header->separator != separator && is_comment(row) &&
      !heads_the_rows_below(source, schema, row, header->separator)) {
    return std::nullopt;
  }
  return read_header(source, schema, *header);
}

bool is_comment(const Row& row) {
  return starts_with(row.text(0), "#") &&
         (row.cells.size() < 3 || !is_spreadsheet_error(row.text(0)));
}

}  // namespace mlgo::tables
