#include "adapters/ggml/graph.hpp"

#include <ggml-impl.h>

namespace mlgo::ggml {

bool is_view(const ggml_tensor& node) {
  return node.op == GGML_OP_NONE || node.op == GGML_OP_VIEW || node.op == GGML_OP_RESHAPE ||
         node.op == GGML_OP_PERMUTE || node.op == GGML_OP_TRANSPOSE;
}

Graph::Graph(const ggml_cgraph& graph) : graph_(graph) {
  readers_.reserve(2 * graph.n_nodes);
  for (int i = 0; i < graph.n_nodes; ++i) {
    const Node node = graph.nodes[i];
    if ((node->flags & GGML_TENSOR_FLAG_COMPUTE) == 0 || ggml_is_empty(node)) continue;
    if (!is_view(*node)) nodes_.push_back(node);
    for (const Node source : node->src) {
      if (source != nullptr) readers_[source] = node;
    }
  }
}

int Graph::readers_of(Node node) const {
  if ((node->flags & GGML_TENSOR_FLAG_OUTPUT) != 0 || graph_.use_counts == nullptr) return -1;
  const std::size_t slot = ggml_hash_find(&graph_.visited_hash_set, node);
  if (slot == GGML_HASHSET_FULL || !ggml_bitset_get(graph_.visited_hash_set.used, slot)) return -1;
  return graph_.use_counts[slot];
}

bool Graph::has_only_readers(Node node, int count) const {
  // An operation in place also changes the tensor that it views.
  const bool is_in_place = node->view_src != nullptr && !is_view(*node);
  return !is_in_place && readers_of(node) == count;
}

Node Graph::only_reader(Node node) const {
  const auto found = readers_.find(node);
  return found != readers_.end() && has_only_readers(node, 1) ? found->second : nullptr;
}

Node Graph::follower(std::size_t index, ggml_op operation) const {
  const Node next = (*this)[index + 1];
  return is(next, operation) && only_reader(nodes_[index]) == next ? next : nullptr;
}

}  // namespace mlgo::ggml
