#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mlgo/query.hpp"

// The table that `mlgo query --batch` reads. With no header, its columns are ip, dtype, m, n, k, b.
namespace mlgo::shapes {

struct Queries {
  std::vector<Query> queries;
  std::vector<std::string> warnings;
};

/// Throws a ParseError, also for a table with no queries.
Queries parse_queries(std::string_view bytes, const std::string& name, RhsUse rhs);
Queries load_queries(const std::string& path, RhsUse rhs);

}  // namespace mlgo::shapes
