// Operations in which each element of the result comes from one element of each operand.

#include <utility>

#include "adapters/ggml/operations/operations.hpp"

namespace mlgo::ggml {
namespace {

bool supports_binary(const ggml_tensor& node) {
  return is_f32_or_f16(&node) && node.src[0]->type == node.type && is_f32_or_f16(node.src[1]);
}

std::size_t encode_binary(Encoder& encoder, const Graph& graph, std::size_t index) {
  const Node node = graph[index];
  const View x(node->src[0]), y(node->src[1]), out(node);
  const char* symbol = is(node, GGML_OP_ADD)   ? "+"
                       : is(node, GGML_OP_SUB) ? "-"
                       : is(node, GGML_OP_MUL) ? "*"
                                               : "/";
  const std::size_t width = vector_width({x, y, out});
  const Kernel kernel = encoder.elementwise("binary", width)
                            .define("OPERATOR", symbol)
                            .define("TYPE", ggml_type_name(x.type))
                            .define("Y_TYPE", ggml_type_name(y.type));
  encoder.launch(kernel, Encoder::groups_for(kernel, out.elements() / width), x, y, out);
  return 1;
}

const char* function_of(ggml_unary_op operation) {
  switch (operation) {
    case GGML_UNARY_OP_NEG:
      return "negated";
    case GGML_UNARY_OP_EXP:
      return "exponential";
    case GGML_UNARY_OP_TANH:
      return "tangent";
    case GGML_UNARY_OP_SIGMOID:
      return "sigmoid";
    case GGML_UNARY_OP_RELU:
      return "relu";
    case GGML_UNARY_OP_SILU:
      return "silu";
    case GGML_UNARY_OP_GELU:
      return "gelu";
    case GGML_UNARY_OP_GELU_ERF:
      return "gelu_erf";
    case GGML_UNARY_OP_GELU_QUICK:
      return "gelu_quick";
    default:
      return nullptr;
  }
}

const char* function_of(ggml_glu_op operation) {
  switch (operation) {
    case GGML_GLU_OP_REGLU:
      return "relu";
    case GGML_GLU_OP_SWIGLU:
      return "silu";
    case GGML_GLU_OP_GEGLU:
      return "gelu";
    case GGML_GLU_OP_GEGLU_ERF:
      return "gelu_erf";
    case GGML_GLU_OP_GEGLU_QUICK:
      return "gelu_quick";
    default:
      return nullptr;
  }
}

/// Its name in `kernels/shared/functions.cl`, or null.
const char* function_of(const ggml_tensor& node) {
  switch (node.op) {
    case GGML_OP_SCALE:
      return "affine";
    case GGML_OP_CLAMP:
      return "clamped";
    case GGML_OP_SQR:
      return "square";
    case GGML_OP_SQRT:
      return "root";
    case GGML_OP_GLU:
      return function_of(ggml_get_glu_op(&node));
    default:
      return function_of(ggml_get_unary_op(&node));
  }
}

bool supports_unary(const ggml_tensor& node) {
  return function_of(node) != nullptr && is_f32_or_f16(&node) && node.src[0]->type == node.type;
}

std::size_t encode_unary(Encoder& encoder, const Graph& graph, std::size_t index) {
  const Node node = graph[index];
  const View out(node);
  View x(node->src[0]), gated(node->src[1]);
  if (is(node, GGML_OP_GLU) && !gated) {
    // The two are halves of each row.
    x.size[0] = out.size[0];
    gated = x;
    gated.offset += x.size[0] * x.stride[0];
    if (node->op_params[1] != 0) std::swap(x, gated);
  }
  const std::size_t width = vector_width({x, gated, out});
  const Kernel kernel = encoder.elementwise("unary", width)
                            .define("FUNCTION", function_of(*node))
                            .define("TYPE", ggml_type_name(x.type));
  encoder.launch(kernel, Encoder::groups_for(kernel, out.elements() / width), x, gated, out,
                 float_parameter(*node, 0), float_parameter(*node, 1));
  return 1;
}

}  // namespace

const Operation kBinary = {supports_binary, encode_binary};
const Operation kUnary = {supports_unary, encode_unary};

}  // namespace mlgo::ggml
