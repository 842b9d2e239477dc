#pragma once

#include <ggml.h>

#include <cstddef>
#include <cstring>
#include <unordered_map>
#include <vector>

namespace mlgo::ggml {

using Node = const ggml_tensor*;

/// Whether a node only names memory in another way.
bool is_view(const ggml_tensor& node);

inline bool is(Node node, ggml_op operation) { return node != nullptr && node->op == operation; }

inline float float_parameter(const ggml_tensor& node, int index) {
  float value = 0;
  std::memcpy(&value, &node.op_params[index], sizeof value);
  return value;
}

/// The operand of a sum or a product that is not `one`.
inline Node other_operand(Node node, Node one) { return node->src[node->src[0] == one ? 1 : 0]; }

/// The nodes of a ggml graph that have work to do, and who reads each.
class Graph {
 public:
  explicit Graph(const ggml_cgraph& graph);

  std::size_t size() const { return nodes_.size(); }
  /// Null past the end.
  Node operator[](std::size_t index) const { return index < size() ? nodes_[index] : nullptr; }

  /// How many nodes read this one, here or on any other device. −1 if the program may read it too.
  int readers_of(Node node) const;
  /// Whether it need never be stored, if so many readers are fused with it.
  bool has_only_readers(Node node, int count) const;
  /// The one node that reads this one, which may be a view. Null if it must be stored.
  Node only_reader(Node node) const;
  /// The node after the `index`th, if it is such an operation and that one's only reader.
  Node follower(std::size_t index, ggml_op operation) const;

 private:
  const ggml_cgraph& graph_;
  std::vector<Node> nodes_;
  std::unordered_map<Node, Node> readers_;
};

}  // namespace mlgo::ggml
