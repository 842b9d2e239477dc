#include "selection/tree_file.hpp"

#include <initializer_list>
#include <utility>

namespace mlgo::selection {

TreeFile::TreeFile(std::string name, const Heuristics& heuristics)
    : name_(std::move(name)),
      outline_{heuristics.is_for_gpu(), heuristics.indexes()},
      whole_(heuristics) {}

TreeFile::TreeFile(std::string name, std::string_view text)
    : name_(std::move(name)), text_(text), outline_(heuristics::parse_outline(text, name_)) {}

const heuristics::Document& TreeFile::document(DataType dtype) const {
  using heuristics::Document;
  if (whole_) return Document::of(*whole_);
  const std::lock_guard lock(mutex_);
  auto part = parts_.find(dtype);
  if (part == parts_.end()) {
    part = parts_.emplace(dtype, Document::seal(heuristics::parse_trees_of(dtype, text_, name_)))
               .first;
  }
  return Document::of(part->second);
}

const heuristics::Scope* TreeFile::scope() const {
  if (!whole_) return nullptr;
  const std::optional<heuristics::Scope>& scope = heuristics::Document::of(*whole_).scope;
  return scope ? &*scope : nullptr;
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
