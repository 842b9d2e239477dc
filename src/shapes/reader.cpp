#include "shapes/reader.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "heuristics/parse_error.hpp"
#include "shapes/record_format.hpp"
#include "tables/number.hpp"

namespace mlgo::shapes {
namespace {

using tables::Column;

bool is_total(std::string_view label) {
  const std::string name = to_lower(label);
  return name == "total" || name == "totals" || name == "grand total";
}

/// Whether the row is a record's. Throws for a version that we cannot read.
bool has_version(const tables::Reader& reader) {
  if (reader.text(Column::Version).empty()) return false;
  return reader.parsed(Column::Version, [](std::string_view cell) {
    const std::uint64_t version = tables::whole_number(cell).value_or(0);
    if (version == kRecordVersion) return true;
    throw Error(ErrorCode::Parse,
                "expected version " + std::to_string(kRecordVersion) + ", saw " + quote(cell) +
                    (version > kRecordVersion ? ". A newer mlgo wrote this row" : ""));
  });
}

Traits read_traits(tables::Source& source, const tables::Reader& reader) {
  const bool is_record = has_version(reader);
  const auto read = [&](Column column, const auto& parse) {
    if (reader.text(column).empty()) return;
    if (is_record) return reader.parsed(column, parse);
    // A file that is no record may have had such a column for notes, and must still open.
    try {
      parse(reader.text(column));
    } catch (const Error& error) {
      source.warn(tables::Doubt::UnreadCell, reader.offset_of(column),
                  "this row's " + name_of(column) + " is ignored: " + error.what());
    }
  };
  Traits traits;
  read(Column::Dtype, [&](std::string_view cell) { traits.dtype = parse_data_type(cell); });
  read(Column::Rhs, [&](std::string_view cell) { traits.rhs = parse_rhs_use(cell); });
  read(Column::Transpose, [&](std::string_view cell) { read_transpose(cell, traits); });
  read(Column::Options, [&](std::string_view cell) { read_options(cell, traits); });
  return traits;
}

}  // namespace

const tables::Schema& schema() {
  // Never destroyed, as shapes may be recorded while the program exits.
  static const auto* const shapes =
      new tables::Schema{{Column::M, Column::N, Column::K},
                         {Column::B, Column::Count, Column::Dtype, Column::Rhs, Column::Transpose,
                          Column::Options, Column::Version},
                         {Column::M, Column::N, Column::K, Column::B}};
  return *shapes;
}

Counted read_entry(tables::Source& source, tables::Reader& reader) {
  const tables::Cell& first = reader.row().cells.front();
  if (!reader.layout().reads(0) && is_total(first.text)) {
    source.fail(first.offset, "a row of totals is not a shape; remove it");
  }
  // First, since a newer version may give the other cells another form.
  const Traits traits = read_traits(source, reader);
  return {reader.shape(1, kMaxInteger), reader.count(), traits};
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
