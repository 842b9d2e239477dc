#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "tables/columns.hpp"
#include "tables/csv.hpp"
#include "tables/source.hpp"

// Finds a table's separator and columns.
namespace mlgo::tables {

inline constexpr std::size_t kAbsent = std::string_view::npos;

/// How the rows under one header are laid out. Files that were joined have several.
struct Layout {
  char separator = ',';
  std::size_t start = 0;        ///< Of the header's line, or else of the first row.
  std::size_t first_row = 0;    ///< Where the rows start.
  std::size_t width = kAbsent;  ///< The header's cells, if there is one.
  std::array<std::size_t, kColumnCount> places{};

  bool has_header() const { return width != kAbsent; }
  std::size_t place_of(Column column) const { return places[static_cast<std::size_t>(column)]; }
  bool has(Column column) const { return place_of(column) != kAbsent; }
  void place(Column column, std::size_t at) { places[static_cast<std::size_t>(column)] = at; }
  /// False for a person's notes.
  bool reads(std::size_t place) const;
  /// Whether the row has whole numbers where m, n and k belong.
  bool has_sizes(const Row& row) const;
};

/// Passes over titles, to a header or a first row. Nothing if there are only blanks and comments.
std::optional<Layout> find_layout(Source& source, const Schema& schema);

/// The layout that the line at `start` begins, if it is a further header. `separator` is that of
/// the rows above it.
std::optional<Layout> further_layout(Source& source, const Schema& schema, std::size_t start,
                                     char separator);

/// Whether the row starts with a `#` that is not a spreadsheet's, as in `#N/A`.
bool is_comment(const Row& row);

}  // namespace mlgo::tables
