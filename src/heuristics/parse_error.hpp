#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/encoding.hpp"
#include "mlgo/heuristics.hpp"

namespace mlgo::heuristics {

/// For any reader of text: the fault is at byte `offset` of `text`.
ParseError error_at(const std::string& file, std::string_view text, std::size_t offset,
                    const std::string& reason);

/// A file's text. Throws a ParseError where its encoding breaks off.
DecodedText decode(std::string_view bytes, const std::string& file);

}  // namespace mlgo::heuristics
