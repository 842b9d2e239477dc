// A mixture of experts: choosing them, running them on many tokens, and adding up their results.

#include <algorithm>

#include "adapters/ggml/operations/product.hpp"

namespace mlgo::ggml {
namespace {

/// The kernels keep a number for each expert in local memory.
constexpr cl_uint kMostExperts = 1024;

/// The tensor that `node` reshapes, if no other node has that reshaped.
Node reshaped_by(const Graph& graph, Node node, int readers) {
  return is(node, GGML_OP_RESHAPE) && graph.has_only_readers(node, readers) ? node->src[0]
                                                                            : nullptr;
}

/// Whether `view` is the `slot`th row of each token in `results`.
bool is_slot(const Graph& graph, Node view, Node results, std::int64_t slot) {
  return is(view, GGML_OP_VIEW) && view->src[0] == results && graph.has_only_readers(view, 1) &&
         view->view_offs == results->view_offs + slot * results->nb[1] &&
         view->ne[0] == results->ne[0] && view->ne[1] == results->ne[2] &&
         ggml_nrows(view) == view->ne[1] && view->nb[1] == results->nb[2];
}

/// Whether the nodes from `index` on add up all the rows of each token in `results`.
bool adds_slots(const Graph& graph, std::size_t index, Node results) {
  if (results->ne[1] < 2 || results->ne[3] != 1 || !has_f32_rows(results) ||
      !is(graph[index], GGML_OP_ADD) || !is_slot(graph, graph[index]->src[0], results, 0)) {
    return false;
  }
  for (std::int64_t slot = 1; slot < results->ne[1]; ++slot) {
    const Node sum = slot == 1 ? graph[index] : graph.follower(index + slot - 2, GGML_OP_ADD);
    if (sum == nullptr || !is_slot(graph, sum->src[1], results, slot)) return false;
  }
  return true;
}

}  // namespace

// SOFT_MAX, ARGSORT, GET_ROWS of the best, then SUM_ROWS, CLAMP and DIV to make their sum 1.
std::size_t fuse_router(Encoder& encoder, const Graph& graph, std::size_t index) {
  const Node soft_max = graph[index], sort = graph[index + 1], best = graph[index + 2];
  const Node sum = graph[index + 3], clamp = graph[index + 4], shares = graph[index + 5];
  if (!is(soft_max, GGML_OP_SOFT_MAX) || !is(sort, GGML_OP_ARGSORT) ||
      !is(best, GGML_OP_GET_ROWS) || !is(sum, GGML_OP_SUM_ROWS) || !is(clamp, GGML_OP_CLAMP) ||
      !is(shares, GGML_OP_DIV)) {
    return 0;
  }
  const Node chosen = best->src[1];
  const bool is_plain = soft_max->src[1] == nullptr && soft_max->src[2] == nullptr &&
                        float_parameter(*soft_max, 0) == 1 && soft_max->ne[0] <= kMostExperts &&
                        ggml_nrows(soft_max) == soft_max->ne[1];
  const bool takes_best = graph.has_only_readers(soft_max, 2) && sort->src[0] == soft_max &&
                          sort->op_params[0] == GGML_SORT_ORDER_DESC &&
                          reshaped_by(graph, best->src[0], 1) == soft_max && best->ne[0] == 1 &&
                          is(chosen, GGML_OP_VIEW) && chosen->src[0] == sort &&
                          chosen->view_offs == 0 && chosen->nb[1] == sort->nb[1] &&
                          chosen->ne[1] == sort->ne[1];
  // CLAMP works in place, on a sum that nothing else reads.
  const bool normalises =
      graph.has_only_readers(best, 1) && reshaped_by(graph, sum->src[0], 2) == best &&
      sum->src[0]->ne[0] == chosen->ne[0] && graph.only_reader(sum) == clamp &&
      graph.readers_of(clamp) == 1 && shares->src[0] == sum->src[0] && shares->src[1] == clamp;
  if (!is_plain || !takes_best || !normalises) return 0;

  const View x(soft_max->src[0]), order(sort), out(shares);
  if (x.rows() > 1 && (!are_apart(x, order) || !are_apart(x, out))) return 0;
  if (!are_apart(order, out)) return 0;
  const Kernel kernel =
      Kernel("route", encoder.threads_for(x.size[0])).define("EXPERTS", x.size[0]);
  encoder.launch(kernel, x.rows(), x, order, out, float_parameter(*clamp, 0),
                 float_parameter(*clamp, 1));
  return 6;
}

// An optional MUL by each expert's share, an ADD for each further expert, and an optional residual.
std::size_t fuse_expert_sum(Encoder& encoder, const Graph& graph, std::size_t index) {
  const Node first = graph[index];
  const bool weighs = is(first, GGML_OP_MUL);
  if (!weighs && !(is(first, GGML_OP_ADD) && is(first->src[0], GGML_OP_VIEW))) return 0;
  const Node results = weighs ? first : first->src[0]->src[0];
  if (!adds_slots(graph, index + weighs, results)) return 0;
  if (weighs && (!graph.has_only_readers(first, static_cast<int>(first->ne[1])) ||
                 !is_f32(first->src[1]) || first->src[1]->ne[0] != 1)) {
    return 0;
  }
  const View x(weighs ? first->src[0] : results), shares(weighs ? first->src[1] : nullptr);
  const auto can_write = [&](Node out) {
    return are_apart(x, View(out)) && are_apart(shares, View(out));
  };

  std::size_t last = index + weighs + results->ne[1] - 2;
  View residual;
  if (const Node sum = graph.follower(last, GGML_OP_ADD)) {
    const Node addend = other_operand(sum, graph[last]);
    if (is_f32(addend) && ggml_are_same_shape(addend, graph[last]) && can_write(sum) &&
        are_same_or_apart(View(addend), View(sum))) {
      residual = View(addend);
      ++last;
    }
  }
  if (!can_write(graph[last])) return 0;
  const View out(graph[last]);
  const std::size_t width = vector_width({x, residual, out});
  const Kernel kernel = encoder.elementwise("sum_experts", width);
  encoder.launch(kernel, Encoder::groups_for(kernel, out.elements() / width), x, shares, residual,
                 out);
  return last - index + 1;
}

// Alone, each token would read its experts' weights anew. So the rows of x are sorted by expert
// into tiles, and the library multiplies each tile by one matrix. The host never learns the counts:
// it allows for the worst case, in which every expert's last tile is almost empty.
bool encode_grouped_experts(Encoder& encoder, const Product& product) {
  const View &x = product.x, &out = product.out;
  const cl_uint experts = product.weights.size[2];
  const auto rows = static_cast<cl_uint>(out.rows());
  if (x.size[3] != 1 || experts > kMostExperts || rows < 8 * experts) return false;
  const auto tile_rows =
      static_cast<cl_uint>(std::clamp<std::size_t>(power_of_two_for(rows / experts) / 2, 8, 64));
  const cl_uint tiles = (rows + experts * (tile_rows - 1)) / tile_rows;

  const std::size_t sorted_floats =
      std::size_t{tiles} * tile_rows * std::max(x.size[0], out.size[0]);
  if (sorted_floats > INT32_MAX ||
      sorted_floats * sizeof(float) > encoder.engine().device().max_buffer_bytes) {
    return false;
  }
  // Temporary 0 may be x or `out`.
  const View sorted_x = encoder.temporary(1, {x.size[0], tiles * tile_rows, 1, 1});
  const View sorted_out = encoder.temporary(2, {out.size[0], tiles * tile_rows, 1, 1});
  const View numbers = encoder.temporary(3, {rows + tiles, 1, 1, 1});
  const View slots(numbers.memory, 0, {out.size[1], out.size[2], 1, 1});
  const View tile_experts(numbers.memory, slots.end(), {tiles, 1, 1, 1});

  const Kernel sort = Kernel("sort_by_expert", encoder.threads_for(256)).define("EXPERTS", experts);
  encoder.launch(sort, 1, product.experts, slots, tile_experts, tile_rows);
  const std::size_t x_width = vector_width({x, sorted_x});
  const Kernel gather = encoder.elementwise("to_slots", x_width);
  encoder.launch(gather, Encoder::groups_for(gather, std::size_t{rows} * x.size[0] / x_width), x,
                 slots, sorted_x);

  const auto as_tiles = [&](View view) {
    view.size = {view.size[0], tiles, 1, tile_rows};
    view.stride = {view.stride[0], view.stride[1] * tile_rows, view.stride[2], view.stride[1]};
    return view;
  };
  Product tiled = product;
  tiled.x = as_tiles(sorted_x);
  tiled.out = as_tiles(sorted_out);
  tiled.experts = tile_experts;
  tiled.gated = {};
  encode_product(encoder, tiled);

  const std::size_t width = vector_width({sorted_out, product.gated, out});
  const Kernel scatter = encoder.elementwise("from_slots", width);
  encoder.launch(scatter, Encoder::groups_for(scatter, out.elements() / width), sorted_out, slots,
                 product.gated, out);
  return true;
}

}  // namespace mlgo::ggml
