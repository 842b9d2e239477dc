#include "selection/tree_file.hpp"

#include <initializer_list>
#include <utility>

namespace mlgo::selection {

TreeFile::TreeFile(std::string name, const Heuristics& heuristics)
    : name_(std::move(name)),
      outline_{heuristics.is_for_gpu(), heuristics.indexes()},
      heuristics_(heuristics) {}

TreeFile::TreeFile(std::string name, std::string_view text)
    : name_(std::move(name)), text_(text), outline_(heuristics::parse_outline(text, name_)) {}

const heuristics::Document& TreeFile::document() const {
  const std::lock_guard lock(mutex_);
  if (!heuristics_) heuristics_ = Heuristics::parse(text_, name_);
  return heuristics::Document::of(*heuristics_);
}

TreeFiles files_of_layers(const Heuristics& heuristics, const std::string& name) {
  TreeFiles files;
  for (const Heuristics& layer : heuristics::layers_of(heuristics)) {
    const std::string depth = std::to_string(files.size());
    files.emplace_back(files.empty() ? name : name + " (earlier " + depth + ")", layer);
  }
  return files;
}

const TreeFiles& shipped_files() {
  // Never destroyed: a program's threads and static objects may still ask while it exits.
  static const TreeFiles* const files = [] {
    const std::initializer_list<std::pair<const char*, std::string_view>> embedded = {
#include "shipped_heuristics.inc"
    };
    auto* all = new TreeFiles;
    for (const auto& [name, text] : embedded)
      all->emplace_back(std::string("shipped ") + name, text);
    return all;
  }();
  return *files;
}

}  // namespace mlgo::selection
