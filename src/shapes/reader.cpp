#include "shapes/reader.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "heuristics/parse_error.hpp"

namespace mlgo::shapes {
namespace {

bool is_total(std::string_view label) {
  const std::string name = to_lower(label);
  return name == "total" || name == "totals" || name == "grand total";
}

}  // namespace

const tables::Schema& schema() {
  using tables::Column;
  // Never destroyed, as shapes may be recorded while the program exits.
  static const auto* const shapes =
      new tables::Schema{{Column::M, Column::N, Column::K},
                         {Column::B, Column::Count},
                         {Column::M, Column::N, Column::K, Column::B}};
  return *shapes;
}

Counted read_entry(tables::Source& source, tables::Reader& reader) {
  const tables::Cell& first = reader.row().cells.front();
  if (!reader.layout().reads(0) && is_total(first.text)) {
    source.fail(first.offset, "a row of totals is not a shape; remove it");
  }
  return {reader.shape(1, kMaxInteger), reader.count()};
}

Loaded parse(std::string_view bytes, const std::string& name) {
  const std::string text = heuristics::decode(bytes, name).text;
  tables::Source source(text, name);
  Table table;
  for (tables::Reader reader(source, schema()); reader.next();) {
    const Counted entry = read_entry(source, reader);
    try {
      table.add(entry);
    } catch (const Error& error) {
      source.fail(reader.row().cells.front().offset, error.what());
    }
  }
  return {std::move(table), source.warnings()};
}

Loaded load(const std::vector<std::string>& paths) {
  Loaded all;
  for (const std::string& path : paths) {
    const auto [table, warnings] = parse(read_file(path, kMaxFileBytes), path);
    if (table.entries().empty()) {
      throw Error(
          ErrorCode::InvalidArgument,
          printable(path) + " has no shapes" + (warnings.empty() ? "" : ": " + warnings.front()));
    }
    for (const Counted& entry : table.entries()) all.table.add(entry);
    all.warnings.insert(all.warnings.end(), warnings.begin(), warnings.end());
  }
  return all;
}

}  // namespace mlgo::shapes
