#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shapes/table.hpp"

namespace mlgo::shapes {

inline constexpr std::size_t kMaxFileBytes = std::size_t{256} << 20;

/// Reads a shapes file as people and spreadsheets save it, or throws a ParseError.
/// The table may be empty.
Table parse(std::string_view bytes, const std::string& name);

/// The union of the files, with counts added. A file with no shapes is an error.
Table load(const std::vector<std::string>& paths);

}  // namespace mlgo::shapes
