// MUL_MAT and MUL_MAT_ID in the library's terms. ggml's weights are its B, transposed.

#include "adapters/ggml/operations/product.hpp"

#include <optional>
#include <string>

#include "adapters/ggml/storage.hpp"

namespace mlgo::ggml {
namespace {

/// A dimension of the result, with each operand's stride in elements.
struct Level {
  std::size_t count = 1, a = kDense, b = kDense, c = kDense;
};

/// The rows of x, then its batches. ggml repeats each matrix of weights over neighbouring matrices
/// of x, in two dimensions, which makes five levels. Those that run on from one another are joined.
std::vector<Level> levels_of(const Product& product) {
  const View &weights = product.weights, &x = product.x, &out = product.out;
  std::vector<Level> levels;
  const auto add = [&](const Level& level) {
    if (level.count == 1) return;
    if (!levels.empty()) {
      Level& last = levels.back();
      if (level.a == last.count * last.a && level.b == last.count * last.b &&
          level.c == last.count * last.c) {
        last.count *= level.count;
        return;
      }
    }
    levels.push_back(level);
  };
  add({x.size[1], x.step(1), 0, out.step(1)});
  for (const int i : {2, 3}) {
    const std::size_t repeats = x.size[i] / weights.size[i];
    add({repeats, x.step(i), 0, out.step(i)});
    add({weights.size[i], repeats * x.step(i), weights.step(i), repeats * out.step(i)});
  }
  if (levels.empty() || levels[0].b != 0) levels.insert(levels.begin(), Level{});
  levels.resize(5);
  return levels;
}

/// x is [k, 1 or experts used, tokens, rows], of which ggml has just one row.
std::vector<Level> expert_levels_of(const Product& product) {
  const View &weights = product.weights, &x = product.x, &out = product.out;
  std::vector<Level> levels(5);
  if (x.size[3] > 1) levels[0] = {x.size[3], x.step(3), 0, out.step(3)};
  levels[1] = {out.size[1], x.size[1] == 1 ? 0 : x.step(1), weights.step(2), out.step(1)};
  levels[2] = {out.size[2], x.step(2), kDense, out.step(2)};
  return levels;
}

ElementType element_type_of(const View& view) {
  return parse_element_type(ggml_type_name(view.type));
}

Problem problem_of(const Product& product, const std::vector<Level>& levels) {
  const View& weights = product.weights;
  const Level &rows = levels[0], &batch = levels[1], &outer = levels[2];
  Problem problem;
  problem.m = rows.count;
  problem.n = product.out.size[0];
  problem.k = product.x.size[0];
  problem.batch = batch.count;
  problem.outer_batch = outer.count;
  problem.a = {false, rows.a, batch.a, outer.a};
  problem.c = {false, rows.c, batch.c, outer.c};
  problem.activation = product.activation;
  problem.precision = product.precision;
  if (product.experts) {
    problem.stack = weights.size[2];
    if (outer.count > 1) problem.index_stride = product.experts.step(1);
  }
  if (!ggml_is_quantized(weights.type)) {
    const bool is_transposed = weights.step(0) == 1 || problem.k == 1;
    problem.b = {is_transposed, weights.step(is_transposed), batch.b, outer.b};
    if (is_transposed && problem.n == 1) problem.b.ld = kDense;
    problem.dtype = data_type(element_type_of(product.x), element_type_of(weights));
    problem.c_type = ElementType::F32;
  }
  return problem;
}

std::optional<PackedRhs> packed_weights_of(Encoder& encoder, const Product& product) {
  const View& weights = product.weights;
  if (!ggml_is_quantized(weights.type)) return std::nullopt;
  for (const Node tensor : product.tensors) encoder.require_packed(*tensor);
  BlockWeights blocks = blocks_of(*product.tensors[0]).value();
  blocks.n = product.out.size[0];
  return encoder.engine().runtime().packed_blocks_at(blocks, {weights.memory, weights.offset});
}

std::string name_of(const Problem& problem, ggml_type type) {
  return std::string("product ") + ggml_type_name(type) + " " + std::to_string(problem.m) + "x" +
         std::to_string(problem.n) + "x" + std::to_string(problem.k) + "x" +
         std::to_string(problem.batch * problem.outer_batch);
}

Precision precision_of(Node node) {
  // From ggml 1.0 on, a node can ask that x keep F32's or BF16's range. Zero asks for nothing.
  constexpr std::int32_t kF16Precision = 20;
  const std::int32_t asked = node->op_params[3];
  if (is_f32(node->src[0]) || (asked != 0 && asked < kF16Precision)) return Precision::Full;
  return Precision::Reduced;
}

/// The library takes any strides in whole elements, where rows do not overlap.
bool has_plain_rows(Node tensor) {
  const std::size_t element = ggml_type_size(tensor->type);
  for (int i = 1; i < 4; ++i) {
    if (tensor->ne[i] > 1 &&
        (tensor->nb[i] % element != 0 || tensor->nb[i] < tensor->ne[0] * element)) {
      return false;
    }
  }
  return has_dense_rows(tensor) && tensor->view_offs % element == 0;
}

bool supports_product(const ggml_tensor& node) {
  const Node weights = node.src[0], x = node.src[1], experts = node.src[2];
  if (!is_f32(x) || !has_plain_rows(x) || !is_f32(&node) || x->ne[0] == 0) return false;
  if (experts != nullptr &&
      (!has_plain_rows(experts) || (x->ne[1] != 1 && x->ne[1] != experts->ne[0]))) {
    return false;
  }
  if (is_float(weights)) return has_plain_rows(weights);
  const auto blocks = blocks_of(*weights);
  return blocks && (experts != nullptr || blocks->batch == 1);
}

/// From ggml 1.0 on, an expert of −1 gives a row of zeros.
void clear_skipped_experts([[maybe_unused]] Encoder& encoder,
                           [[maybe_unused]] const Product& product) {
#if MLGO_GGML_MAJOR >= 1
  const Kernel kernel = encoder.elementwise("clear_skipped");
  encoder.launch(kernel, Encoder::groups_for(kernel, product.out.elements()), product.experts,
                 product.out);
#endif
}

}  // namespace

Product::Product(Node node)
    : tensors{node->src[0]},
      weights(node->src[0]),
      x(node->src[1]),
      out(node),
      experts(node->src[2]),
      precision(precision_of(node)) {}

Product::Product(const View& matrices, const View& left, const View& result)
    : weights(matrices), x(left), out(result) {}

bool continues(Node weights, Node next) {
  const View one(weights), other(next);
  if (one.type != other.type || one.size[0] != other.size[0] || one.memory != other.memory ||
      !ggml_is_contiguous(weights) || !ggml_is_contiguous(next)) {
    return false;
  }
  const auto blocks = blocks_of(*weights);
  if (!blocks) return one.end() == other.offset;
  return one.size[1] % kPackedRows == 0 && other.size[1] % kPackedRows == 0 &&
         one.offset + packed_bytes(*blocks) == other.offset;
}

void encode_product(Encoder& encoder, const Product& product) {
  if (product.experts && encode_grouped_experts(encoder, product)) return;
  const View& weights = product.weights;
  const std::vector<Level> levels =
      product.experts ? expert_levels_of(product) : levels_of(product);
  const Problem problem = problem_of(product, levels);
  const std::optional<PackedRhs> packed = packed_weights_of(encoder, product);
  const Plan plan = encoder.engine().plans().get(problem, packed ? &*packed : nullptr);

  // The library has two levels of batches. Any others are loops.
  for (std::size_t i = 0; i < levels[3].count * levels[4].count; ++i) {
    const auto start = [&](std::size_t Level::*stride) {
      return i % levels[3].count * levels[3].*stride + i / levels[3].count * levels[4].*stride;
    };
    Operands operands;
    operands.a = product.x.buffer(start(&Level::a));
    if (!packed) operands.b = weights.buffer(start(&Level::b));
    operands.c = product.out.buffer(start(&Level::c));
    operands.gated = product.gated.buffer(start(&Level::c));
    operands.residual = product.residual.buffer(start(&Level::c));
    operands.alpha = product.alpha;
    operands.bias = product.bias.buffer();
    operands.indices = product.experts.buffer();
    encoder.add(
        {name_of(problem, weights.type),
         [plan, packed, operands, queue = encoder.engine().queue()](cl_event* done) mutable {
           if (packed) operands.packed_b = &*packed;
           plan.run(queue, operands, {nullptr, 0, done});
         }});
  }
  if (product.experts && product.x.size[3] == 1) clear_skipped_experts(encoder, product);
}

const Operation kProduct = {
    supports_product, [](Encoder& encoder, const Graph& graph, std::size_t index) {
      return encode_product_and_sums(encoder, graph, index, View(graph[index]->src[1]));
    }};

}  // namespace mlgo::ggml
