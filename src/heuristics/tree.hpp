#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mlgo/heuristics.hpp"

namespace mlgo::heuristics {

inline constexpr std::size_t kMaxNodes = 1'000'000;
inline constexpr std::size_t kMaxLevels = 10'000;
inline constexpr const char* kUsualNames = "m,n,k,b";  ///< For a row's list of names.

enum class Feature : std::uint8_t {
  M,
  N,
  K,
  B,
  RatioMN,
  RatioMK,
  RatioNK,
  RatioMNK,
  Workload,
  AlignN,
  AlignK
};
enum class Comparison : std::uint8_t { Less, LessEqual, Equal, GreaterEqual, Greater };

/// Arm Compute Library has only the other features.
constexpr bool is_alignment(Feature feature) { return feature >= Feature::AlignN; }

/// A shape as the trees see it, indexed by Feature.
using Features = std::array<float, 11>;
Features features_of(const Shape& shape) noexcept;

bool holds(float value, Comparison comparison, float threshold) noexcept;

struct Node {
  std::uint32_t id = 0;  ///< As in the file. The root is 0.
  bool is_leaf = false;
  Feature feature = Feature::M;
  Comparison comparison = Comparison::LessEqual;
  float threshold = 0;
  std::uint32_t if_true = 0;  ///< A position in `Tree::nodes`; until `link` has run, an id.
  std::uint32_t if_false = 0;
  std::uint32_t leaf = 0;  ///< A position in `Tree::leaves`.
};

/// A row of the heuristics table, and its nodes.
struct Tree {
  std::uint32_t id = 0;
  Index index;
  // These four choose nothing, and are only carried from a load to a save.
  std::uint32_t cores = 1;
  bool favours_memory = false;
  bool is_dynamic = false;
  std::string names = kUsualNames;

  std::vector<Node> nodes;     ///< In the order of their ids, once linked.
  std::vector<Choice> leaves;  ///< Those of a gemm-type tree hold only `config.family`.
  std::size_t levels = 0;      ///< The most branches on the way to a leaf. Set by `link`.

  /// Nodes may come in any order. Children are named by id.
  void add_branch(std::uint32_t node_id, Feature feature, Comparison comparison, float threshold,
                  std::uint32_t if_true, std::uint32_t if_false);
  void add_leaf(std::uint32_t node_id, const Choice& choice);

  bool has_launch_parameters() const;
  bool tests_alignment() const;

  /// Walks a linked tree to a leaf, and calls `visit(node, holds)` at each branch.
  template <typename Visit>
  const Node& walk(const Features& features, Visit&& visit) const {
    const Node* node = nodes.data();
    while (!node->is_leaf) {
      const float value = features[static_cast<std::size_t>(node->feature)];
      const bool outcome = holds(value, node->comparison, node->threshold);
      visit(*node, outcome);
      node = &nodes[outcome ? node->if_true : node->if_false];
    }
    return *node;
  }

  const Choice& answer(const Shape& shape) const noexcept;
  Path path(const Shape& shape) const;
  std::vector<Choice> distinct_leaves() const;
};

/// `node 3 of tree 1, Native:{…},`, to start a message with.
std::string describe_leaf(const Tree& tree, const Node& leaf);

/// Why no device can run a config, or nothing.
std::optional<std::string> defect_of(const Config& config, DataType dtype);

struct TreeFault {
  std::optional<std::size_t> node;  ///< Counted in the order of adding; unset for the whole tree.
  std::string reason;
};

/// Checks that the nodes form one tree, sorts them, and turns the children's ids into positions.
std::optional<TreeFault> link(Tree& tree);

}  // namespace mlgo::heuristics
