#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shapes/table.hpp"
#include "tables/reader.hpp"

namespace mlgo::shapes {

inline constexpr std::size_t kMaxFileBytes = std::size_t{256} << 20;

struct Loaded {
  Table table;
  std::vector<std::string> warnings;
};

/// Reads a shapes file, or throws a ParseError. The table may be empty.
Loaded parse(std::string_view bytes, const std::string& name);

/// The union of the files, with counts added. A file with no shapes is an error.
Loaded load(const std::vector<std::string>& paths);

// For those who walk the rows themselves.

const tables::Schema& schema();
Counted read_entry(tables::Source& source, tables::Reader& reader);

}  // namespace mlgo::shapes
