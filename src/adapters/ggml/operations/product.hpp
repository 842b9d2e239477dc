#pragma once

#include <vector>

#include "adapters/ggml/operations/operations.hpp"

namespace mlgo::ggml {

/// One call of the library: out = activation(alpha · x · weightsᵀ + bias) · gated + residual.
struct Product {
  /// As a MUL_MAT or a MUL_MAT_ID has it.
  explicit Product(Node node);
  /// Of floats. Either of the first two dimensions of `matrices` may be the dense one.
  Product(const View& matrices, const View& left, const View& result);

  /// More than one tensor only if each `continues` the one before. `out` then has all their
  /// columns.
  std::vector<Node> tensors;
  View weights, x, out;
  View experts;  ///< For each row of `out`, the matrix that it uses.
  View bias, gated, residual;
  Activation activation = Activation::None;
  Precision precision = Precision::Reduced;
  float alpha = 1;
};

inline bool is_product(Node node) {
  return is(node, GGML_OP_MUL_MAT) || is(node, GGML_OP_MUL_MAT_ID);
}

/// Whether two matrices lie end to end, and so are also one.
bool continues(Node weights, Node next);

void encode_product(Encoder& encoder, const Product& product);

/// Encodes the `index`th node, whose input has moved to `x`, with the sums that follow it.
std::size_t encode_product_and_sums(Encoder& encoder, const Graph& graph, std::size_t index,
                                    const View& x);

/// Encodes a product with experts, for so many tokens that those of one expert are worth gathering.
/// Returns false if they are not.
bool encode_grouped_experts(Encoder& encoder, const Product& product);

}  // namespace mlgo::ggml
