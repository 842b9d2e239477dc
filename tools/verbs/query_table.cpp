#include "verbs/query_table.hpp"

#include <algorithm>
#include <limits>
#include <ostream>

#include "base/files.hpp"
#include "heuristics/document.hpp"
#include "heuristics/names.hpp"
#include "heuristics/parse_error.hpp"
#include "shapes/csv.hpp"
#include "shapes/number.hpp"
#include "types/types.hpp"

namespace mlgo::cli {
namespace {

using shapes::CsvRow;

constexpr std::size_t kAbsent = std::string_view::npos;
constexpr std::size_t kNeededColumns = 5;  // A missing b is 1.

struct Layout {
  char separator = '\t';
  std::array<std::size_t, kQueryColumns.size()> columns{0, 1, 2, 3, 4, 5};
  std::size_t first_row = 0;
};

std::optional<Layout> layout_of_header(const CsvRow& row, char separator) {
  Layout layout{separator, {}, row.end};
  for (std::size_t i = 0; i < kQueryColumns.size(); ++i) {
    const auto cell = std::find_if(row.cells.begin(), row.cells.end(), [&](const auto& named) {
      return equal_ignoring_case(named.text, kQueryColumns[i]);
    });
    if (cell == row.cells.end() && i < kNeededColumns) return std::nullopt;
    layout.columns[i] =
        cell == row.cells.end() ? kAbsent : static_cast<std::size_t>(cell - row.cells.begin());
  }
  return layout;
}

/// Looks for a header, past any title, as far as the first line that reads as a query.
Layout find_layout(std::string_view text) {
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size() - 1) + 1;
    for (const char separator : {'\t', ';', ','}) {
      const CsvRow row = shapes::read_row(text.substr(0, end), start, separator);
      if (const auto layout = layout_of_header(row, separator)) return *layout;
      if (row.cells.size() >= kNeededColumns && types::find_data_type(row.cells[1].text)) {
        return Layout{separator};
      }
    }
    start = end;
  }
  return {};
}

std::uint32_t size_in(const std::string& cell) {
  const std::optional<std::uint64_t> size = shapes::whole_number(cell);
  if (size && *size <= std::numeric_limits<std::uint32_t>::max()) {
    return static_cast<std::uint32_t>(*size);
  }
  throw Error(ErrorCode::Parse, "expected a whole number from 0 to 4294967295, saw " + quote(cell));
}

Query read_query(const CsvRow& row, const Layout& layout, const std::string& path,
                 std::string_view text) {
  Query query;
  const std::array sizes{&query.shape.m, &query.shape.n, &query.shape.k, &query.shape.b};
  for (std::size_t i = 0; i < kQueryColumns.size(); ++i) {
    const std::string column = "the column " + std::string(kQueryColumns[i]);
    const std::size_t at = layout.columns[i];
    if (at >= row.cells.size() || row.cells[at].text.empty()) {
      if (i >= kNeededColumns) continue;
      throw heuristics::error_at(
          path, text, row.cells.front().offset,
          "this row has nothing in " + column + "; expected ip, dtype, m, n, k and b");
    }
    const shapes::Cell& cell = row.cells[at];
    try {
      if (i == 0) query.ip = cell.text;
      if (i == 1) query.dtype = parse_data_type(cell.text);
      if (i >= 2) *sizes[i - 2] = size_in(cell.text);
    } catch (const Error& error) {
      throw heuristics::error_at(path, text, cell.offset, "in " + column + ": " + error.what());
    }
  }
  return query;
}

}  // namespace

std::vector<Query> read_queries(const std::string& path, RhsUse rhs) {
  const std::string text = read_text_file(path, heuristics::kMaxFileBytes);
  const Layout layout = find_layout(text);
  std::vector<Query> queries;
  for (std::size_t start = layout.first_row; start < text.size();) {
    const CsvRow row = shapes::read_row(text, start, layout.separator);
    if (row.open_quote)
      throw heuristics::error_at(path, text, start, "a quote in this row is never closed");
    start = row.end;
    if (row.cells.empty()) continue;
    queries.emplace_back(read_query(row, layout, path, text)).rhs = rhs;
  }
  if (queries.empty()) throw heuristics::error_at(path, text, 0, "the table has no queries");
  return queries;
}

std::array<std::optional<std::string>, 4> answers_to(const Query& query, const Heuristics& trees) {
  std::array<std::optional<std::string>, 4> answers;
  if (const auto family = trees.gemm_type(query)) answers[0] = to_string(*family);
  for (std::size_t i = 0; i < heuristics::kFamilies.size(); ++i) {
    if (const auto choice = trees.config(heuristics::kFamilies[i], query)) {
      answers[i + 1] = to_string(choice->config);
    }
  }
  return answers;
}

void write_answers(std::ostream& out, const Heuristics& trees, const std::vector<Query>& queries) {
  for (const std::string_view name : kQueryColumns) out << name << '\t';
  for (const std::string_view name : kAnswerColumns) {
    out << name << (name == kAnswerColumns.back() ? '\n' : '\t');
  }
  for (const Query& query : queries) {
    const auto [m, n, k, b] = query.shape;
    out << printable(query.ip) << '\t' << types::name_of(query.dtype);
    for (const std::uint32_t size : {m, n, k, b}) out << '\t' << std::to_string(size);
    for (const auto& answer : answers_to(query, trees)) out << '\t' << answer.value_or("-");
    out << '\n';
  }
}

}  // namespace mlgo::cli
