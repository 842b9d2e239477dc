#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "heuristics/parser.hpp"
#include "mlgo/heuristics.hpp"

namespace mlgo::selection {

/// A `.mlgo` file in the fallback chain. Thread-safe.
class TreeFile {
 public:
  TreeFile(std::string name, const Heuristics& heuristics);
  /// Reads only the table now, and the trees when they are first asked: a program then pays only
  /// for its own device's file. The text must outlive this object.
  TreeFile(std::string name, std::string_view text);

  const std::string& name() const { return name_; }
  const heuristics::Outline& outline() const { return outline_; }
  const heuristics::Document& document() const;

 private:
  std::string name_;
  std::string_view text_;
  heuristics::Outline outline_;
  mutable std::mutex mutex_;
  mutable std::optional<Heuristics> heuristics_;
};

using TreeFiles = std::deque<TreeFile>;

/// A user's or an installed file, with each of its layers as a file of its own.
TreeFiles files_of_layers(const Heuristics& heuristics, const std::string& name);

/// The files of `heuristics/`, which are built into the library.
const TreeFiles& shipped_files();

}  // namespace mlgo::selection
