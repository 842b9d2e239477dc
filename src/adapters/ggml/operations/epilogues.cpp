// What follows a product and goes into its epilogue: a bias, a residual, or a gated activation.

#include <optional>

#include "adapters/ggml/operations/product.hpp"

namespace mlgo::ggml {
namespace {

/// The other operand of the next node, if that is a sum which the product can write.
Node addend_after(const Graph& graph, std::size_t last, const Product& product) {
  const Node sum = graph.follower(last, GGML_OP_ADD);
  if (sum == nullptr || product.experts || !is_f32(sum) || !ggml_is_contiguous(sum) ||
      !ggml_are_same_shape(sum, graph[last])) {
    return nullptr;
  }
  for (const View& operand : {product.x, product.weights, product.bias}) {
    if (!are_apart(operand, View(sum))) return nullptr;
  }
  return other_operand(sum, graph[last]);
}

std::optional<Activation> activation_of(const ggml_tensor& glu) {
  switch (ggml_get_glu_op(&glu)) {
    case GGML_GLU_OP_REGLU:
      return Activation::Relu;
    case GGML_GLU_OP_SWIGLU:
      return Activation::Silu;
    case GGML_GLU_OP_GEGLU:
      return Activation::GeluTanh;
    case GGML_GLU_OP_GEGLU_ERF:
      return Activation::Gelu;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::size_t encode_product_and_sums(Encoder& encoder, const Graph& graph, std::size_t index,
                                    const View& x) {
  Product product(graph[index]);
  product.x = x;
  std::size_t last = index;
  Node addend = addend_after(graph, last, product);
  if (addend != nullptr && is_f32_vector(addend, product.out.size[0]) &&
      are_apart(View(addend), View(graph[last + 1])) && product.out.rows() > 1) {
    product.bias = View(addend);
    addend = addend_after(graph, ++last, product);
  }
  if (addend != nullptr && is_f32(addend) && ggml_is_contiguous(addend) &&
      ggml_are_same_shape(addend, graph[last]) &&
      are_same_or_apart(View(addend), View(graph[last + 1]))) {
    product.residual = View(addend);
    ++last;
  }
  product.out = View(graph[last]);
  encode_product(encoder, product);
  return last - index + 1;
}

std::size_t fuse_gated_pair(Encoder& encoder, const Graph& graph, std::size_t index) {
  const Node first = graph[index], second = graph[index + 1], glu = graph[index + 2];
  if (!is_product(first) || !is(second, first->op) || !is(glu, GGML_OP_GLU) ||
      graph.only_reader(first) != glu || graph.only_reader(second) != glu ||
      first->src[1] != second->src[1] || first->src[2] != second->src[2] || !activation_of(*glu)) {
    return 0;
  }
  Product gate(glu->src[0]), up(glu->src[1]);

  // ggml often puts the result where x was. If a product is all that reads it, it can go elsewhere.
  const Node down = graph.follower(index + 2, first->op);
  const bool moves = down != nullptr && down->src[1] == glu;
  const View out = moves ? encoder.temporary(0, sizes_of(*glu)) : View(glu);
  for (const View& operand : {gate.x, gate.experts, View(first->src[0]), View(second->src[0])}) {
    if (!are_apart(operand, out)) return 0;
  }
  up.out = gate.out = gate.gated = out;
  gate.activation = *activation_of(*glu);
  encode_product(encoder, up);
  encode_product(encoder, gate);
  return 3 + (moves ? encode_product_and_sums(encoder, graph, index + 3, out) : 0);
}

}  // namespace mlgo::ggml
