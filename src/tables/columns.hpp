#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A column has the same names in every kind of table.
namespace mlgo::tables {

enum class Column : std::uint8_t {
  Ip,
  Dtype,
  M,
  N,
  K,
  B,
  Count,
  Rhs,
  Transpose,
  Options,
  Version,
  Config,
  Launch,
  TimeUs,
};
inline constexpr std::size_t kColumnCount = static_cast<std::size_t>(Column::TimeUs) + 1;

std::string name_of(Column column);

/// One kind of table. Columns that it does not list are a person's notes.
struct Schema {
  std::vector<Column> required;  ///< They include m, n and k.
  std::vector<Column> optional;
  std::vector<Column> without_header;  ///< Their order then. Empty if a header is needed.
  std::string what_else;  ///< What else the file could have been, for one that is no such table.
  bool takes_extra_cells = false;  ///< A row that is longer than the header is only a warning.
};

struct NamedColumn {
  Column column;
  bool is_alias;  ///< `batch` rather than `b`. The column's own name wins where a table has both.
};

/// The schema's column that a header's cell names.
std::optional<NamedColumn> column_named(std::string_view cell, const Schema& schema);

/// Whether the cell may be meant as this column, as `batch_size` may be for b.
bool resembles(std::string_view cell, Column column);

}  // namespace mlgo::tables
