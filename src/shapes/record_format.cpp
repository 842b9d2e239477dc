#include "shapes/record_format.hpp"

#include "types/types.hpp"

namespace mlgo::shapes {

std::string cell_of(const Counted& entry, tables::Column column) {
  using tables::Column;
  const Traits& traits = entry.traits;
  switch (column) {
    case Column::M:
      return std::to_string(entry.shape.m);
    case Column::N:
      return std::to_string(entry.shape.n);
    case Column::K:
      return std::to_string(entry.shape.k);
    case Column::B:
      return std::to_string(entry.shape.b);
    case Column::Count:
      return std::to_string(entry.count);
    case Column::Dtype:
      return traits.dtype ? types::name_of(*traits.dtype) : "";
    case Column::Rhs:
      return traits.rhs ? to_string(*traits.rhs) : "";
    case Column::Transpose:
      return transpose_text(traits);
    case Column::Options:
      return options_text(traits);
    case Column::Version:
      return std::to_string(kRecordVersion);
    default:
      return "";
  }
}

std::string record_text(const std::vector<Counted>& entries) {
  std::string text;
  for (const tables::Column column : kRecordColumns) (text += name_of(column)) += ',';
  text.back() = '\n';
  for (const Counted& entry : entries) {
    for (const tables::Column column : kRecordColumns) (text += cell_of(entry, column)) += ',';
    text.back() = '\n';
  }
  return text;
}

}  // namespace mlgo::shapes
