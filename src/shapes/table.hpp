#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "shapes/shape.hpp"

namespace mlgo::shapes {

inline constexpr std::size_t kMaxShapes = 1'000'000;

/// Distinct shapes, in order of first appearance.
class Table {
 public:
  /// A shape that is already here has its count raised, and keeps its first notes.
  void add(const Counted& entry, std::vector<std::string> notes = {});

  const std::vector<Counted>& entries() const { return entries_; }

  /// A shapes file: `m,n,k,b,count`, then the notes.
  std::string to_csv() const;

  /// Names the columns that mean nothing to us, which are kept so that a rewrite loses nothing.
  void name_notes(std::vector<std::string> names) { note_names_ = std::move(names); }

 private:
  std::vector<Counted> entries_;
  std::vector<std::vector<std::string>> notes_;
  std::vector<std::string> note_names_;
  std::map<Key, std::size_t> position_of_;
};

}  // namespace mlgo::shapes
