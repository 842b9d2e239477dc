#pragma once

#include <string>

#include "heuristics/document.hpp"

namespace mlgo::heuristics {

/// The canonical text of a document whose trees are linked.
std::string write_document(const Document& document);

}  // namespace mlgo::heuristics
