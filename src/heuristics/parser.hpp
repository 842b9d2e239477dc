#pragma once

#include <string>
#include <string_view>

#include "heuristics/document.hpp"

namespace mlgo::heuristics {

/// Reads a file's bytes into a document that is ready to seal, or throws a ParseError.
Document parse_document(std::string_view bytes, const std::string& file);

}  // namespace mlgo::heuristics
