#include "shapes/reader.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <limits>
#include <optional>

#include "base/files.hpp"
#include "base/text.hpp"
#include "heuristics/parse_error.hpp"
#include "shapes/csv.hpp"
#include "shapes/number.hpp"

namespace mlgo::shapes {
namespace {

enum Field : std::size_t { kM, kN, kK, kB, kCount, kFieldCount };
constexpr std::string_view kFieldNames[] = {"m", "n", "k", "b", "count"};
constexpr std::size_t kAbsent = std::numeric_limits<std::size_t>::max();

/// Tabs and semicolons come first, since those forms may have commas inside their numbers.
constexpr char kSeparators[] = {'\t', ';', ',', '|'};

struct Columns {
  char separator = ',';
  std::array<std::size_t, kFieldCount> of_field{0, 1, 2, 3, kAbsent};
  std::size_t width = kAbsent;  // Known only from a header.

  bool holds_field(std::size_t column) const {
    return std::find(of_field.begin(), of_field.end(), column) != of_field.end();
  }
};

std::optional<Field> field_named(std::string_view name) {
  // NumPy writes its header as a comment.
  if (name.rfind('#', 0) == 0) name = trim_start(name.substr(1));
  if (equal_ignoring_case(name, "batch")) return kB;
  for (std::size_t field = 0; field < kFieldCount; ++field) {
    if (equal_ignoring_case(name, kFieldNames[field])) return static_cast<Field>(field);
  }
  return std::nullopt;
}

template <typename Test>
std::ptrdiff_t count_cells(const CsvRow& row, Test test) {
  return std::count_if(row.cells.begin(), row.cells.end(),
                       [&](const Cell& cell) { return !cell.text.empty() && test(cell.text); });
}

bool is_header(const CsvRow& row) {
  return count_cells(row, [](const auto& text) { return field_named(text).has_value(); }) >= 2;
}

bool is_numbers(const CsvRow& row) {
  return count_cells(row, [](const auto& text) { return is_digit(text.back()); }) >= 3 ||
         (row.cells.size() >= 2 && to_integer(row.cells[0].text) && to_integer(row.cells[1].text));
}

/// `#N/A`, `#DIV/0!`, `#NAME?`, or the `####` of a column that is too narrow.
bool is_spreadsheet_error(const std::string& text) {
  return text == "#N/A" || (text.size() > 2 && text.find(' ') == std::string::npos &&
                            std::string_view("!?#").find(text.back()) != std::string_view::npos);
}

bool is_blank_or_comment(const CsvRow& row) {
  if (row.cells.empty()) return true;
  const std::string& first = row.cells.front().text;
  if (first.rfind('#', 0) != 0) return false;
  return row.cells.size() < 3 ||
         !(is_spreadsheet_error(first) || (field_named(first) && is_header(row)));
}

bool is_total(std::string_view label) {
  const std::string name = to_lower(label);
  return name == "total" || name == "totals" || name == "grand total";
}

/// The separator that finds the most of our columns, since other columns' names may hold any.
/// Commas win a tie, so that what we write always reads back.
std::optional<char> header_separator(std::string_view line) {
  std::optional<char> best;
  std::size_t most = 0;
  for (const char separator : kSeparators) {
    const CsvRow row = read_row(line, 0, separator);
    if (is_blank_or_comment(row) || !is_header(row)) continue;
    std::bitset<kFieldCount> found;
    for (const Cell& cell : row.cells) {
      if (const std::optional<Field> field = field_named(cell.text)) found.set(*field);
    }
    if (found.count() > most || (found.count() == most && separator == ',')) {
      best = separator;
      most = found.count();
    }
  }
  return best;
}

class Reader {
 public:
  Reader(std::string_view text, const std::string& name) : text_(text), name_(name) {}

  Table read() {
    for (std::size_t at = find_first_row(); at < text_.size();) {
      const CsvRow row = row_at(at);
      at = row.end;
      if (row.cells.empty()) continue;
      if (row.open_quote) fail(row.cells.back().offset, "this quote is never closed");
      if (is_header(row) && !has_number_for_m(row)) {
        read_header(row);
      } else {
        read_shape(row);
      }
    }
    return std::move(table_);
  }

 private:
  [[noreturn]] void fail(std::size_t offset, const std::string& reason) const {
    throw heuristics::error_at(name_, text_, offset, reason);
  }

  std::size_t line_end(std::size_t at) const {
    return std::min(text_.find('\n', at), text_.size());
  }

  /// A comment has no cells, and ends with its line whatever quotes it holds.
  CsvRow row_at(std::size_t at) const {
    CsvRow row = read_row(text_.substr(0, line_end(at) + 1), at, columns_.separator);
    if (is_blank_or_comment(row)) return {{}, row.end};
    if (row.open_quote) row = read_row(text_, at, columns_.separator);
    return row;
  }

  /// Passes over titles, and learns the separator from the header, else from the first shape.
  std::size_t find_first_row() {
    std::size_t first_title = kAbsent;
    std::size_t strange_header = kAbsent;
    for (std::size_t at = 0; at < text_.size();) {
      const std::size_t end = line_end(at);
      if (const std::optional<char> separator = header_separator(text_.substr(at, end - at))) {
        columns_.separator = *separator;
        return at;
      }
      for (const char separator : kSeparators) {
        const CsvRow row = read_row(text_.substr(0, end), at, separator);
        if (is_blank_or_comment(row)) continue;
        columns_.separator = separator;
        if (is_numbers(row)) {
          // Taking such a line for a title would read the columns in an order it may not mean.
          if (strange_header != kAbsent) fail(strange_header, "expected the columns m, n and k");
          return at;
        }
        if (row.cells.size() >= 3) strange_header = at;
        first_title = std::min(first_title, at);
      }
      at = end + 1;
    }
    if (first_title == kAbsent) return text_.size();
    fail(first_title, "expected the columns m, n and k, between commas, semicolons or tabs");
  }

  /// Tells a shape whose notes look like a header from a header whose notes look like numbers.
  bool has_number_for_m(const CsvRow& row) const {
    const std::size_t column = columns_.of_field[kM];
    return columns_.width != kAbsent && column < row.cells.size() &&
           whole_number(row.cells[column].text);
  }

  void read_header(const CsvRow& row) {
    columns_.of_field.fill(kAbsent);
    columns_.width = row.cells.size();
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const Cell& cell = row.cells[column];
      const std::optional<Field> field = field_named(cell.text);
      if (!field) continue;
      if (columns_.of_field[*field] != kAbsent) {
        fail(cell.offset, "a second column for " + std::string(kFieldNames[*field]));
      }
      columns_.of_field[*field] = column;
    }
    for (const Field field : {kM, kN, kK}) {
      if (columns_.of_field[field] == kAbsent) {
        fail(row.cells.front().offset, "no column is named " + std::string(kFieldNames[field]));
      }
    }
    table_.name_notes(notes_of(row));
  }

  void read_shape(const CsvRow& row) {
    if (row.cells.size() > columns_.width) {
      fail(row.cells[columns_.width].offset,
           "more cells than the header has; is there a separator inside a value?");
    }
    if (!columns_.holds_field(0) && is_total(row.cells.front().text)) {
      fail(row.cells.front().offset, "a row of totals is not a shape; remove it");
    }
    const auto size = [&](Field field) {
      return static_cast<std::uint32_t>(read_field(row, field));
    };
    const Counted entry{{size(kM), size(kN), size(kK), size(kB)}, read_field(row, kCount)};
    try {
      table_.add(entry, notes_of(row));
    } catch (const Error& error) {
      fail(row.cells.front().offset, error.what());
    }
  }

  std::uint64_t read_field(const CsvRow& row, Field field) const {
    const std::size_t column = columns_.of_field[field];
    const std::string name(kFieldNames[field]);
    if (column >= row.cells.size() || row.cells[column].text.empty()) {
      if (field >= kB) return 1;
      fail(row.cells[std::min(column, row.cells.size() - 1)].offset, "this row has no " + name);
    }
    const Cell& cell = row.cells[column];
    const std::optional<std::uint64_t> number = whole_number(cell.text);
    if (!number) {
      fail(cell.offset,
           "expected a whole number in plain digits for " + name + ", saw " + quote(cell.text));
    }
    if (field != kCount && (*number == 0 || *number > kMaxInteger)) {
      fail(cell.offset, name + " must be from 1 to 2147483647, not " + cell.text);
    }
    return *number;
  }

  std::vector<std::string> notes_of(const CsvRow& row) const {
    std::vector<std::string> notes;
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (!columns_.holds_field(column)) notes.push_back(row.cells[column].text);
    }
    return notes;
  }

  std::string_view text_;
  const std::string& name_;
  Columns columns_;
  Table table_;
};

}  // namespace

Table parse(std::string_view bytes, const std::string& name) {
  const std::string text = decode_text(bytes).text;
  return Reader(text, name).read();
}

Table load(const std::vector<std::string>& paths) {
  Table all;
  for (const std::string& path : paths) {
    const Table table = parse(read_file(path, kMaxFileBytes), path);
    if (table.entries().empty()) throw Error(ErrorCode::InvalidArgument, path + " has no shapes");
    for (const Counted& entry : table.entries()) all.add(entry);
  }
  return all;
}

}  // namespace mlgo::shapes
