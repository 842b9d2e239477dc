#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// Numbers as a spreadsheet may have saved them, in any locale.
namespace mlgo::tables {

/// Takes `1024`, `1024.00`, `1,024` and `1 024`. `1.000` could be one or a thousand, so it fails.
std::optional<std::uint64_t> whole_number(std::string_view text);

struct Decimal {
  double value = 0;
  char mark = 0;  ///< The point or comma that was taken to start the fraction, if there is one.
};

/// Takes `36.9`, `36,9`, `3.69E+01`, `1,412.5` and `1 412`. No sign but `+`.
std::optional<Decimal> decimal_number(std::string_view text);

/// The point or comma of a number such as `1,412`, which may start a fraction or mark thousands.
/// Else 0.
char ambiguous_mark(std::string_view text);

}  // namespace mlgo::tables
