#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "heuristics/document.hpp"

namespace mlgo::heuristics {

/// Reads a file's bytes into a document that is ready to seal, or throws a ParseError.
Document parse_document(std::string_view bytes, const std::string& file);

/// What the header and the table say, which is quick to read however large the trees are.
struct Outline {
  bool is_for_gpu = true;
  std::vector<Index> indexes;
};

// These two are for the library's own files, whose text needs no decoding.
Outline parse_outline(std::string_view text, const std::string& file);
/// Reads only the trees of one data type, and passes over the others unchecked.
Document parse_trees_of(DataType dtype, std::string_view text, const std::string& file);

}  // namespace mlgo::heuristics
