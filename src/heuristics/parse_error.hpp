#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mlgo/heuristics.hpp"

namespace mlgo::heuristics {

/// For any reader of text: the fault is at byte `offset` of `text`.
ParseError error_at(const std::string& file, std::string_view text, std::size_t offset,
                    const std::string& reason);

}  // namespace mlgo::heuristics
