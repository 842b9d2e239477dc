// Operations that need a whole row for each element of the result.

#include "adapters/ggml/operations/operations.hpp"

namespace mlgo::ggml {
namespace {

/// Takes in the next node, if it multiplies or adds whole rows, and the result can go straight to
/// its place. Returns the other operand.
View take_rows(const Graph& graph, std::size_t& last, ggml_op operation,
               std::initializer_list<View> operands) {
  const Node next = graph.follower(last, operation);
  if (next == nullptr) return {};
  const Node other = other_operand(next, graph[last]);
  if (!has_f32_rows(other) || !has_f32_rows(next) || other->ne[0] != next->ne[0] ||
      !ggml_are_same_shape(next, graph[last]) || !are_same_or_apart(View(other), View(next))) {
    return {};
  }
  for (const View& operand : operands) {
    if (!are_same_or_apart(operand, View(next))) return {};
  }
  ++last;
  return View(other);
}

std::size_t encode_norm(Encoder& encoder, const Graph& graph, std::size_t index) {
  const Node node = graph[index];
  const View x(node->src[0]);
  std::size_t last = index;
  const View weight = take_rows(graph, last, GGML_OP_MUL, {x});
  const View addend = take_rows(graph, last, GGML_OP_ADD, {x, weight});
  const View out(graph[last]);
  const Kernel kernel = encoder.row_wise("norm", x, vector_width({x, weight, addend, out}))
                            .define("CENTRED", is(node, GGML_OP_NORM));
  encoder.launch(kernel, x.rows(), x, weight, addend, out, float_parameter(*node, 0));
  return last - index + 1;
}

std::size_t encode_sum_rows(Encoder& encoder, const Graph& graph, std::size_t index) {
  const View x(graph[index]->src[0]), out(graph[index]);
  encoder.launch(encoder.row_wise("sum_rows", x, vector_width({x})), x.rows(), x, out);
  return 1;
}

bool supports_argsort(const ggml_tensor& node) {
  // The kernel's work grows with the square of a row's length.
  constexpr std::int64_t kLongestRow = 1024;
  return has_f32_rows(node.src[0]) && node.ne[0] <= kLongestRow;
}

std::size_t encode_argsort(Encoder& encoder, const Graph& graph, std::size_t index) {
  const Node node = graph[index];
  const View x(node->src[0]), out(node);
  const Kernel kernel = encoder.elementwise("argsort");
  const cl_int descending = node->op_params[0] == GGML_SORT_ORDER_DESC;
  encoder.launch(kernel, Encoder::groups_for(kernel, x.elements()), x, out, descending);
  return 1;
}

}  // namespace

const Operation kNorm = {maps_f32_rows, encode_norm};
const Operation kSumRows = {maps_f32_rows, encode_sum_rows};
const Operation kArgsort = {supports_argsort, encode_argsort};

}  // namespace mlgo::ggml
