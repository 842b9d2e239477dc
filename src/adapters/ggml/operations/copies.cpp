// Operations that move elements, and perhaps change their type.

#include "adapters/ggml/operations/operations.hpp"

namespace mlgo::ggml {
namespace {

bool can_quantize(Node from, Node to) {
  return has_f32_rows(from) && ggml_is_quantized(to->type) && is_cache_type(to->type) &&
         from->ne[0] == to->ne[0];
}

/// With no `rows`, each row of x goes to the same row of the node.
void encode_quantize(Encoder& encoder, Node node, const View& rows) {
  const View x(node->src[0]), out(node);
  encoder.require_unpacked(*node);
  const Kernel kernel = encoder.elementwise("quantize")
                            .define("OUT_TYPE", ggml_type_name(out.type))
                            .define("INDEX", rows.type == GGML_TYPE_I64 ? "ulong" : "uint");
  const std::size_t blocks = x.elements() / ggml_blck_size(out.type);
  encoder.launch(kernel, Encoder::groups_for(kernel, blocks), x, rows, out);
}

/// Integers pass through a kernel for floats unchanged.
const char* moved_type(const View& view) {
  return view.type == GGML_TYPE_I32 ? "f32" : ggml_type_name(view.type);
}

bool are_integers(Node from, Node to) {
  return from->type == GGML_TYPE_I32 && to->type == GGML_TYPE_I32;
}

bool supports_copy(const ggml_tensor& node) {
  const Node x = node.src[0];
  return (is_float(x) && is_float(&node)) || are_integers(x, &node) ||
         (can_quantize(x, &node) && ggml_are_same_shape(x, &node) && has_dense_rows(&node));
}

std::size_t encode_copy(Encoder& encoder, const Graph& graph, std::size_t index) {
  const Node node = graph[index];
  if (ggml_is_quantized(node->type)) {
    encode_quantize(encoder, node, {});
    return 1;
  }
  const View x(node->src[0]), out(node);
  const std::size_t width = vector_width({x, out});
  const Kernel kernel = encoder.elementwise("copy", width)
                            .define("TYPE", moved_type(x))
                            .define("OUT_TYPE", moved_type(out));
  encoder.launch(kernel, Encoder::groups_for(kernel, out.elements() / width), x, out);
  return 1;
}

bool supports_get_rows(const ggml_tensor& node) {
  return (is_float(node.src[0]) && is_f32(&node)) || are_integers(node.src[0], &node);
}

std::size_t encode_get_rows(Encoder& encoder, const Graph& graph, std::size_t index) {
  const Node node = graph[index];
  const View x(node->src[0]), rows(node->src[1]), out(node);
  const std::size_t width = vector_width({x, out});
  const Kernel kernel = encoder.elementwise("get_rows", width).define("TYPE", moved_type(x));
  encoder.launch(kernel, Encoder::groups_for(kernel, out.elements() / width), x, rows, out);
  return 1;
}

bool supports_set_rows(const ggml_tensor& node) {
  return (is_f32(node.src[0]) && is_float(&node)) || can_quantize(node.src[0], &node);
}

std::size_t encode_set_rows(Encoder& encoder, const Graph& graph, std::size_t index) {
  const Node node = graph[index];
  const View x(node->src[0]), rows(node->src[1]), out(node);
  if (ggml_is_quantized(node->type)) {
    encode_quantize(encoder, node, rows);
    return 1;
  }
  const std::size_t width = vector_width({x, out});
  const Kernel kernel = encoder.elementwise("set_rows", width)
                            .define("OUT_TYPE", ggml_type_name(out.type))
                            .define("INDEX", rows.type == GGML_TYPE_I64 ? "ulong" : "uint");
  encoder.launch(kernel, Encoder::groups_for(kernel, x.elements() / width), x, rows, out);
  return 1;
}

}  // namespace

const Operation kCopy = {supports_copy, encode_copy};
const Operation kGetRows = {supports_get_rows, encode_get_rows};
const Operation kSetRows = {supports_set_rows, encode_set_rows};

}  // namespace mlgo::ggml
