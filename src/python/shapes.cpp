// Shapes files, so that Python has the runtime's own reader and writer.
#include <algorithm>

#include "python/bindings.hpp"
#include "shapes/reader.hpp"
#include "shapes/record_format.hpp"
#include "shapes/thinning.hpp"

namespace mlgo::python {
namespace {

/// m, n, k, b, count, dtype, rhs, transpose and options. What a row does not say is empty.
using ShapeRow = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t,
                            std::uint64_t, std::string, std::string, std::string, std::string>;

ShapeRow row_of(const shapes::Counted& entry) {
  using tables::Column;
  const auto& [m, n, k, b] = entry.shape;
  return {m,
          n,
          k,
          b,
          entry.count,
          cell_of(entry, Column::Dtype),
          cell_of(entry, Column::Rhs),
          cell_of(entry, Column::Transpose),
          cell_of(entry, Column::Options)};
}

shapes::Counted entry_in(const ShapeRow& row) {
  const auto& [m, n, k, b, count, dtype, rhs, transpose, options] = row;
  shapes::Counted entry{{m, n, k, b}, count};
  if (!dtype.empty()) entry.traits.dtype = parse_data_type(dtype);
  if (!rhs.empty()) entry.traits.rhs = parse_rhs_use(rhs);
  read_transpose(transpose, entry.traits);
  read_options(options, entry.traits);
  return entry;
}

std::vector<ShapeRow> rows_of(const std::vector<shapes::Counted>& entries) {
  std::vector<ShapeRow> rows(entries.size());
  std::transform(entries.begin(), entries.end(), rows.begin(), row_of);
  return rows;
}

std::vector<shapes::Counted> entries_in(const std::vector<ShapeRow>& rows) {
  shapes::Table table;
  for (const ShapeRow& row : rows) table.add(entry_in(row));
  return table.entries();
}

py::tuple read_shapes(const std::vector<std::filesystem::path>& paths, bool thin) {
  std::vector<std::string> names(paths.size());
  std::transform(paths.begin(), paths.end(), names.begin(),
                 [](const std::filesystem::path& path) { return path.string(); });
  const auto [table, warnings] = shapes::load(names);
  return py::make_tuple(rows_of(thin ? shapes::thinned(table.entries()) : table.entries()),
                        warnings);
}

}  // namespace

void bind_shapes(py::module_& module) {
  module.def("read_shapes", read_shapes, py::arg("paths"), py::arg("thin") = false);
  module.def("thin_shapes", [](const std::vector<ShapeRow>& rows) {
    return rows_of(shapes::thinned(entries_in(rows)));
  });
  module.def("shapes_text", [](const std::vector<ShapeRow>& rows) {
    return shapes::record_text(entries_in(rows));
  });
}

}  // namespace mlgo::python
