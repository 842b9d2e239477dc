#pragma once

#include <array>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mlgo/heuristics.hpp"

// The table that `mlgo query --batch` writes.
namespace mlgo::cli {

inline constexpr std::array<std::string_view, 6> kQueryColumns{"ip", "dtype", "m", "n", "k", "b"};
inline constexpr std::array<std::string_view, 4> kAnswerColumns{"gemm_type", "native",
                                                                "reshaped_only_rhs", "reshaped"};

/// Each tree's own answer, as printed, or nothing where the file has no such tree.
std::array<std::optional<std::string>, 4> answers_to(const Query& query, const Heuristics& trees);

void write_answers(std::ostream& out, const Heuristics& trees, const std::vector<Query>& queries);

}  // namespace mlgo::cli
