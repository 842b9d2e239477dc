#include "heuristics/document.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <tuple>
#include <utility>

#include "heuristics/names.hpp"
#include "heuristics/writer.hpp"

namespace mlgo::heuristics {
namespace {

int compare_index(const Index& index, HeuristicType type, std::string_view ip, DataType dtype,
                  RhsUse rhs) noexcept {
  const auto left = std::tie(index.type, index.dtype, index.rhs);
  const auto right = std::tie(type, dtype, rhs);
  if (left != right) return left < right ? -1 : 1;
  return compare_ignoring_case(index.ip, ip);
}

std::vector<std::string> leaf_warnings(const Document& document) {
  constexpr std::size_t kMostNamed = 20;
  std::vector<std::string> warnings;
  std::size_t count = 0;
  for (const Tree& tree : document.trees) {
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf) continue;
      const auto defect = defect_of(tree.leaves[node.leaf].config, tree.index.dtype);
      if (defect && ++count <= kMostNamed) {
        warnings.push_back(describe_leaf(tree, node) +
                           " cannot run and will fall back: " + *defect);
      }
    }
  }
  if (count > kMostNamed) {
    warnings.push_back(std::to_string(count - kMostNamed) + " more leaves cannot run");
  }
  return warnings;
}

/// Links a tree, after checking what its text could not show to be wrong.
std::optional<std::string> prepare_for_writing(Tree& tree) {
  const std::string& ip = tree.index.ip;
  if (ip.empty() || ip != trim(ip) || ip.find_first_of(",[]#\r\n") != ip.npos) {
    return "an IP name must not be empty, nor hold a comma, bracket, '#' or line end";
  }
  for (const Choice& leaf : tree.leaves) {
    if (tree.index.type != HeuristicType::GemmType &&
        leaf.config.family != family_of(tree.index.type)) {
      return "the leaf " + to_string(leaf.config) + " is of another family";
    }
  }
  if (auto fault = link(tree)) return std::move(fault->reason);
  return std::nullopt;
}

}  // namespace

const Tree* Document::find(HeuristicType type, std::string_view ip, DataType dtype,
                           RhsUse rhs) const noexcept {
  const auto compare = [&](std::uint32_t at) {
    return compare_index(trees[at].index, type, ip, dtype, rhs);
  };
  const auto found = std::partition_point(by_index.begin(), by_index.end(),
                                          [&](std::uint32_t at) { return compare(at) < 0; });
  return found != by_index.end() && compare(*found) == 0 ? &trees[*found] : nullptr;
}

bool Document::has_trees(std::string_view ip, DataType dtype, RhsUse rhs) const noexcept {
  return find(HeuristicType::GemmType, ip, dtype, rhs) ||
         std::any_of(kFamilies.begin(), kFamilies.end(),
                     [&](GemmType family) { return find(config_type_of(family), ip, dtype, rhs); });
}

const Tree* Document::serving(HeuristicType type, const Query& query) const noexcept {
  const Tree* tree = find(type, query.ip, query.dtype, query.rhs);
  return tree ? tree : find(type, query.ip, query.dtype, RhsUse::Constant);
}

const Tree* Document::first_tree(const Query& query) const noexcept {
  for (const RhsUse rhs : {query.rhs, RhsUse::Constant}) {
    if (const Tree* tree = find(HeuristicType::GemmType, query.ip, query.dtype, rhs)) return tree;
    const Tree* config_tree = nullptr;
    int count = 0;
    for (const GemmType family : kFamilies) {
      if (const Tree* tree = find(config_type_of(family), query.ip, query.dtype, rhs)) {
        config_tree = tree;
        ++count;
      }
    }
    if (count == 1) return config_tree;
  }
  return nullptr;
}

const Document& Document::layer_for(const Query& query) const noexcept {
  const Document* first_with_trees = nullptr;
  for (std::size_t i = 0; !earlier.empty() && i <= earlier.size(); ++i) {
    const Document& layer = i == 0 ? *this : of(earlier[i - 1]);
    if (!layer.first_tree(query)) continue;
    if (!layer.scope || layer.scope->covers(query)) return layer;
    if (!first_with_trees) first_with_trees = &layer;
  }
  return first_with_trees ? *first_with_trees : *this;
}

Heuristics Document::seal(Document document) {
  std::vector<std::uint32_t>& order = document.by_index;
  order.resize(document.trees.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::uint32_t left, std::uint32_t right) {
    const Index& other = document.trees[right].index;
    return compare_index(document.trees[left].index, other.type, other.ip, other.dtype, other.rhs) <
           0;
  });
  document.warnings = leaf_warnings(document);
  for (const Heuristics& layer : document.earlier) {
    for (const std::string& warning : layer.warnings()) {
      document.warnings.push_back("in the earlier trees, " + warning);
    }
  }
  return Heuristics(std::make_shared<const Document>(std::move(document)));
}

std::vector<Heuristics> layers_of(const Heuristics& file) {
  if (Document::of(file).earlier.empty()) return {file};
  Document top = Document::of(file);
  std::vector<Heuristics> layers = std::exchange(top.earlier, {});
  layers.insert(layers.begin(), Document::seal(std::move(top)));
  return layers;
}

Heuristics stacked(const std::vector<Heuristics>& layers) {
  Document top = Document::of(layers.at(0));
  top.earlier.assign(layers.begin() + 1, layers.end());
  return Heuristics::parse(write_document(top));
}

// Going through the text leaves one validator, and proves that the trees can be saved.
Heuristics assemble(Document document) {
  std::uint32_t id = 0;
  for (Tree& tree : document.trees) {
    tree.id = id++;
    if (const auto reason = prepare_for_writing(tree)) {
      throw Error(ErrorCode::InvalidArgument, to_string(tree.index) + ": " + *reason);
    }
    tree.index.ip = to_lower(tree.index.ip);
  }
  try {
    return Heuristics::parse(write_document(document));
  } catch (const ParseError& error) {
    throw Error(ErrorCode::InvalidArgument, error.reason() + "\n" + error.excerpt());
  }
}

}  // namespace mlgo::heuristics
