#include "heuristics/tree.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "heuristics/names.hpp"
#include "types/types.hpp"

namespace mlgo::heuristics {
namespace {

std::string node_name(std::uint32_t id) { return "node " + std::to_string(id); }

/// Sorts the nodes by id, and returns where each one was before.
std::vector<std::uint32_t> sort_by_id(std::vector<Node>& nodes) {
  std::vector<std::uint32_t> origins(nodes.size());
  std::iota(origins.begin(), origins.end(), 0);
  const auto by_id = [](const Node& left, const Node& right) { return left.id < right.id; };
  if (std::is_sorted(nodes.begin(), nodes.end(), by_id)) return origins;

  std::stable_sort(origins.begin(), origins.end(), [&](std::uint32_t left, std::uint32_t right) {
    return by_id(nodes[left], nodes[right]);
  });
  std::vector<Node> sorted;
  sorted.reserve(nodes.size());
  for (const std::uint32_t origin : origins) sorted.push_back(nodes[origin]);
  nodes = std::move(sorted);
  return origins;
}

std::optional<std::uint32_t> position_of(const std::vector<Node>& nodes, std::uint32_t id) {
  if (id < nodes.size() && nodes[id].id == id) return id;
  const auto found =
      std::partition_point(nodes.begin(), nodes.end(), [&](const Node& n) { return n.id < id; });
  if (found == nodes.end() || found->id != id) return std::nullopt;
  return static_cast<std::uint32_t>(found - nodes.begin());
}

/// Turns children's ids into positions. Afterwards no node has two parents, and the root has none.
std::optional<TreeFault> resolve_children(std::vector<Node>& nodes) {
  std::vector<bool> has_parent(nodes.size());
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    Node& node = nodes[at];
    if (node.is_leaf) continue;
    for (std::uint32_t* child : {&node.if_true, &node.if_false}) {
      const auto position = position_of(nodes, *child);
      const char* fault = !position               ? "does not exist"
                          : *position == at       ? "is itself"
                          : *position == 0        ? "is the root"
                          : has_parent[*position] ? "already has a parent"
                                                  : nullptr;
      if (fault) {
        return TreeFault{
            at, node_name(node.id) + " leads to " + node_name(*child) + ", which " + fault};
      }
      has_parent[*position] = true;
      *child = *position;
    }
  }
  return std::nullopt;
}

/// Counts the levels, breadth first, and finds a node that the root does not reach.
std::optional<TreeFault> measure(Tree& tree) {
  std::vector<bool> is_reached(tree.nodes.size());
  std::vector<std::uint32_t> level{0}, next;
  for (tree.levels = 0;; ++tree.levels) {
    for (const std::uint32_t at : level) {
      is_reached[at] = true;
      const Node& node = tree.nodes[at];
      if (node.is_leaf) continue;
      if (tree.levels == kMaxLevels) {
        return TreeFault{at, node_name(node.id) + " is deeper than the limit of 10,000 levels"};
      }
      next.insert(next.end(), {node.if_true, node.if_false});
    }
    if (next.empty()) break;
    level.swap(next);
    next.clear();
  }
  const auto stray = static_cast<std::size_t>(
      std::find(is_reached.begin(), is_reached.end(), false) - is_reached.begin());
  if (stray == is_reached.size()) return std::nullopt;
  return TreeFault{stray, node_name(tree.nodes[stray].id) + " cannot be reached from node 0"};
}

std::optional<TreeFault> link_sorted(Tree& tree) {
  std::vector<Node>& nodes = tree.nodes;
  for (std::size_t at = 1; at < nodes.size(); ++at) {
    if (nodes[at].id == nodes[at - 1].id) {
      return TreeFault{at, node_name(nodes[at].id) + " is defined twice"};
    }
  }
  if (nodes.front().id != 0) return TreeFault{{}, "it has no node 0, which is the root"};
  if (auto fault = resolve_children(nodes)) return fault;
  return measure(tree);
}

}  // namespace

// The order of operations is ACL's: another would round differently beside a threshold.
Features features_of(const Shape& shape) noexcept {
  const auto m = static_cast<float>(shape.m);
  const auto n = static_cast<float>(shape.n);
  const auto k = static_cast<float>(shape.k);
  const auto b = static_cast<float>(shape.b);
  const auto alignment = [](std::uint32_t size) { return static_cast<float>(size & (~size + 1)); };
  return {m,
          n,
          k,
          b,
          m / n,
          m / k,
          n / k,
          m / (n / k),
          m * n * b / 20.0F,
          alignment(shape.n),
          alignment(shape.k)};
}

bool holds(float value, Comparison comparison, float threshold) noexcept {
  switch (comparison) {
    case Comparison::Less:
      return value < threshold;
    case Comparison::LessEqual:
      return value <= threshold;
    case Comparison::Equal:
      return std::abs(value - threshold) < 1e-4F;
    case Comparison::GreaterEqual:
      return value >= threshold;
    case Comparison::Greater:
      return value > threshold;
  }
  return false;
}

void Tree::add_branch(std::uint32_t node_id, Feature feature, Comparison comparison,
                      float threshold, std::uint32_t if_true, std::uint32_t if_false) {
  nodes.push_back({node_id, false, feature, comparison, threshold, if_true, if_false});
}

void Tree::add_leaf(std::uint32_t node_id, const Choice& choice) {
  Node node{node_id, true};
  node.leaf = static_cast<std::uint32_t>(leaves.size());
  nodes.push_back(node);
  leaves.push_back(choice);
}

bool Tree::tests_alignment() const {
  return std::any_of(nodes.begin(), nodes.end(),
                     [](const Node& node) { return is_alignment(node.feature); });
}

const Choice& Tree::answer(const Shape& shape) const noexcept {
  return leaves[walk(features_of(shape), [](const Node&, bool) {}).leaf];
}

Path Tree::path(const Shape& shape) const {
  const Features features = features_of(shape);
  Path path{index};
  const auto note = [&](const Node& node, bool outcome) {
    path.branches.push_back({node.id, kFeatures[node.feature],
                             features[static_cast<std::size_t>(node.feature)],
                             kComparisons[node.comparison], node.threshold, outcome});
  };
  path.leaf = walk(features, note).id;
  return path;
}

std::vector<Choice> Tree::distinct_leaves() const {
  std::vector<Choice> distinct;
  std::unordered_set<std::string> seen;
  for (const Node& node : nodes) {
    if (!node.is_leaf) continue;
    const Choice& leaf = leaves[node.leaf];
    if (seen.insert(to_string(leaf.config) + to_string(leaf.launch)).second) {
      distinct.push_back(leaf);
    }
  }
  return distinct;
}

bool Tree::has_launch_parameters() const {
  return std::any_of(leaves.begin(), leaves.end(),
                     [](const Choice& leaf) { return leaf.launch != Launch{}; });
}

std::string describe_leaf(const Tree& tree, const Node& leaf) {
  return node_name(leaf.id) + " of tree " + std::to_string(tree.id) + ", " +
         to_string(tree.leaves[leaf.leaf].config) + ",";
}

std::optional<std::string> defect_of(const Config& config, DataType dtype) {
  if (config.m0 == 0 || config.n0 == 0 || config.k0 == 0) return "m0, n0 and k0 must be at least 1";
  if (!config.export_cl_image) return std::nullopt;
  const ElementType b = types::types_of(dtype).b->type;
  if (b != ElementType::F32 && b != ElementType::F16)
    return "export_cl_image needs a B of F32 or F16";
  const std::uint32_t side = config.transpose_rhs ? config.k0 : config.n0;
  if (side == 4 || side == 8 || side == 16) return std::nullopt;
  return std::string("export_cl_image needs ") + (config.transpose_rhs ? "k0" : "n0") +
         " to be 4, 8 or 16";
}

std::optional<TreeFault> link(Tree& tree) {
  if (tree.nodes.empty()) return TreeFault{{}, "it has no nodes"};
  const std::vector<std::uint32_t> origins = sort_by_id(tree.nodes);
  auto fault = link_sorted(tree);
  if (fault && fault->node) fault->node = origins[*fault->node];
  return fault;
}

}  // namespace mlgo::heuristics
