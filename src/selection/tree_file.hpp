#pragma once

#include <deque>
#include <map>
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
  /// Reads only the table now, and a data type's trees when they are first asked: a program then
  /// pays only for its own device and types. The text must be plain UTF-8, and outlive this object.
  TreeFile(std::string name, std::string_view text);

  const std::string& name() const { return name_; }
  const heuristics::Outline& outline() const { return outline_; }
  /// It holds at least the trees of `dtype`.
  const heuristics::Document& document(DataType dtype) const;
  /// A file that is read by parts has none.
  const heuristics::Scope* scope() const;

 private:
  std::string name_;
  std::string_view text_;
  heuristics::Outline outline_;
  std::optional<Heuristics> whole_;
  mutable std::mutex mutex_;
  mutable std::map<DataType, Heuristics> parts_;
};

using TreeFiles = std::deque<TreeFile>;

/// A user's or an installed file, with each of its layers as a file of its own.
TreeFiles files_of_layers(const Heuristics& heuristics, const std::string& name);

/// The files of `heuristics/`, which are built into the library.
const TreeFiles& shipped_files();

}  // namespace mlgo::selection
