#pragma once

#include <cstddef>

#include "adapters/ggml/encoder.hpp"
#include "adapters/ggml/graph.hpp"

namespace mlgo::ggml {

/// Whether the device can compute this node. Its tensors need have no memory yet.
bool supports(const Device& device, const ggml_tensor& node);

/// Turns a whole graph into steps.
void encode(Encoder& encoder, const Graph& graph);

/// Whether rows of this type can be written, and read by attention.
bool is_cache_type(ggml_type type);

/// One kind of node.
struct Operation {
  bool (*supports)(const ggml_tensor& node);
  /// Encodes the `index`th node, with any that follow and fuse with it. Returns how many in all.
  std::size_t (*encode)(Encoder& encoder, const Graph& graph, std::size_t index);
};

extern const Operation kArgsort, kAttention, kBinary, kCopy, kGetRows, kNorm, kProduct, kRope,
    kSetRows, kSoftMax, kSumRows, kUnary;

// Runs of nodes that become fewer launches. Each returns 0 if none starts at that node.
std::size_t fuse_heads(Encoder& encoder, const Graph& graph, std::size_t index);
std::size_t fuse_gated_pair(Encoder& encoder, const Graph& graph, std::size_t index);
std::size_t fuse_router(Encoder& encoder, const Graph& graph, std::size_t index);
std::size_t fuse_expert_sum(Encoder& encoder, const Graph& graph, std::size_t index);

inline bool is_f32(Node tensor) { return tensor->type == GGML_TYPE_F32; }
inline bool is_f32_or_f16(Node tensor) { return is_f32(tensor) || tensor->type == GGML_TYPE_F16; }
inline bool is_float(Node tensor) {
  return is_f32_or_f16(tensor) || tensor->type == GGML_TYPE_BF16;
}
/// Whether the elements of each row follow one another.
inline bool has_dense_rows(Node tensor) {
  return tensor->nb[0] == ggml_type_size(tensor->type) || tensor->ne[0] == 1;
}
inline bool has_f32_rows(Node tensor) { return is_f32(tensor) && has_dense_rows(tensor); }
inline bool maps_f32_rows(const ggml_tensor& node) {
  return has_f32_rows(node.src[0]) && has_f32_rows(&node);
}
inline bool is_f32_vector(Node tensor, std::int64_t length) {
  return has_f32_rows(tensor) && tensor->ne[0] == length && ggml_nrows(tensor) == 1;
}

}  // namespace mlgo::ggml
