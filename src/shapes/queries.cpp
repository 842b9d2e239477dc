#include "shapes/queries.hpp"

#include <limits>

#include "base/files.hpp"
#include "heuristics/document.hpp"
#include "heuristics/parse_error.hpp"
#include "tables/reader.hpp"

namespace mlgo::shapes {

Queries parse_queries(std::string_view bytes, const std::string& name, RhsUse rhs) {
  using tables::Column;
  tables::Schema columns{{Column::Ip, Column::Dtype, Column::M, Column::N, Column::K}, {Column::B}};
  columns.without_header = columns.required;
  columns.without_header.push_back(Column::B);
  columns.takes_extra_cells = true;

  const std::string text = heuristics::decode(bytes, name).text;
  tables::Source source(text, name);
  std::vector<Query> queries;
  for (tables::Reader reader(source, columns); reader.next();) {
    // The trees answer for any size that a Query holds.
    queries.push_back({std::string(reader.needed_text(Column::Ip)),
                       reader.parsed(Column::Dtype, parse_data_type),
                       reader.shape(0, std::numeric_limits<std::uint32_t>::max()), rhs});
  }
  if (queries.empty()) source.fail(0, "the table has no queries");
  return {std::move(queries), source.warnings()};
}

Queries load_queries(const std::string& path, RhsUse rhs) {
  return parse_queries(read_file(path, heuristics::kMaxFileBytes), path, rhs);
}

}  // namespace mlgo::shapes
