#include "mlgo/heuristics.hpp"

#include <algorithm>
#include <cmath>

#include "base/files.hpp"
#include "heuristics/acl.hpp"
#include "heuristics/document.hpp"
#include "heuristics/names.hpp"
#include "heuristics/parser.hpp"
#include "heuristics/writer.hpp"

namespace mlgo {

using heuristics::Document;
using heuristics::Tree;

std::string to_string(const Branch& branch) {
  // The sign of a NaN differs between processors.
  const std::string value = std::isnan(branch.value) ? "nan" : decimal(branch.value);
  return "node " + std::to_string(branch.node) + ": " + std::string(branch.feature) + " = " +
         value + " " + std::string(branch.comparison) + " " + decimal(branch.threshold) +
         (branch.holds ? " is true" : " is false");
}

Heuristics::Heuristics() : Heuristics(std::make_shared<const Document>()) {}

Heuristics::Heuristics(std::shared_ptr<const Document> document) : document_(std::move(document)) {}

Heuristics Heuristics::load(const std::string& path) {
  return parse(read_file(path, heuristics::kMaxFileBytes), path);
}

Heuristics Heuristics::parse(std::string_view text, const std::string& name) {
  return Document::seal(heuristics::parse_document(text, name));
}

std::optional<GemmType> Heuristics::gemm_type(const Query& query) const noexcept {
  const Tree* tree = document_->layer_for(query).serving(HeuristicType::GemmType, query);
  if (!tree) return std::nullopt;
  return tree->answer(query.shape).config.family;
}

std::optional<Choice> Heuristics::config(GemmType family, const Query& query) const noexcept {
  const Tree* tree = document_->layer_for(query).serving(heuristics::config_type_of(family), query);
  if (!tree) return std::nullopt;
  return tree->answer(query.shape);
}

std::optional<Choice> Heuristics::choose(const Query& query) const noexcept {
  const Tree* tree = document_->layer_for(query).first_tree(query);
  if (!tree) return std::nullopt;
  const Choice& leaf = tree->answer(query.shape);
  if (tree->index.type != HeuristicType::GemmType) return leaf;
  return config(leaf.config.family, query);
}

std::vector<Path> Heuristics::explain(const Query& query) const {
  const Document& layer = document_->layer_for(query);
  const Tree* first = layer.first_tree(query);
  if (!first) return {};
  std::vector<Path> paths{first->path(query.shape)};
  if (first->index.type != HeuristicType::GemmType) return paths;
  const GemmType family = first->answer(query.shape).config.family;
  if (const Tree* second = layer.serving(heuristics::config_type_of(family), query)) {
    paths.push_back(second->path(query.shape));
  }
  return paths;
}

std::vector<Index> Heuristics::indexes() const {
  std::vector<Index> all;
  for (const Tree& tree : document_->trees) all.push_back(tree.index);
  for (const Heuristics& layer : document_->earlier) {
    for (const Index& index : layer.indexes()) {
      const auto is_same = [&](const Index& known) {
        return known.type == index.type && known.ip == index.ip && known.dtype == index.dtype &&
               known.rhs == index.rhs;
      };
      if (std::none_of(all.begin(), all.end(), is_same)) all.push_back(index);
    }
  }
  return all;
}

std::vector<Choice> Heuristics::leaves(const Index& index) const {
  const Tree* tree = document_->find(index.type, index.ip, index.dtype, index.rhs);
  std::vector<Choice> all = tree ? tree->distinct_leaves() : std::vector<Choice>{};
  for (const Heuristics& layer : document_->earlier) {
    for (const Choice& leaf : layer.leaves(index)) {
      if (std::find(all.begin(), all.end(), leaf) == all.end()) all.push_back(leaf);
    }
  }
  return all;
}

bool Heuristics::is_for_gpu() const noexcept { return document_->is_for_gpu; }
const Metadata& Heuristics::metadata() const noexcept { return document_->metadata; }
const std::vector<std::string>& Heuristics::warnings() const noexcept {
  return document_->warnings;
}

const std::vector<std::string>& Heuristics::acl_obstacles() const noexcept {
  return document_->acl_obstacles;
}

std::vector<std::string> Heuristics::acl_warnings() const {
  return heuristics::plain_warnings(*document_);
}

std::string Heuristics::text(Dialect dialect) const {
  if (dialect == Dialect::Acl) return heuristics::write_document(heuristics::to_plain(*document_));
  return heuristics::write_document(*document_);
}

void Heuristics::save(const std::string& path, Dialect dialect) const {
  replace_file(path, text(dialect));
}

}  // namespace mlgo
