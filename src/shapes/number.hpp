#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace mlgo::shapes {

/// Reads a cell as a spreadsheet may have saved it.
/// Takes `1024`, `1024.00`, `1,024` and `1 024`. `1.000` could be one or a thousand, so it fails.
std::optional<std::uint64_t> whole_number(std::string_view text);

}  // namespace mlgo::shapes
