#pragma once

#include <array>
#include <string>
#include <vector>

#include "shapes/shape.hpp"
#include "tables/columns.hpp"

// A record is a shapes file whose rows hold whole calls. Its version is a column, so that it stays
// plain CSV, and each row keeps its version when files are joined or sorted.
namespace mlgo::shapes {

/// Version 1 had only the first five columns.
inline constexpr std::uint32_t kRecordVersion = 2;

inline constexpr std::size_t kPlainColumns = 5;
inline constexpr std::array kRecordColumns = {
    tables::Column::M,       tables::Column::N,      tables::Column::K,   tables::Column::B,
    tables::Column::Count,   tables::Column::Dtype,  tables::Column::Rhs, tables::Column::Transpose,
    tables::Column::Options, tables::Column::Version};

/// No cell needs quotes, whatever the separator.
std::string cell_of(const Counted& entry, tables::Column column);

/// A header and the rows.
std::string record_text(const std::vector<Counted>& entries);

}  // namespace mlgo::shapes
