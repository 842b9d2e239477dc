// From a layer's input to its attention: the projections Q, K and V, their norms, the rotary
// embedding, and the stores into the cache. That is up to twelve nodes, and usually two launches.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "adapters/ggml/operations/product.hpp"

namespace mlgo::ggml {
namespace {

constexpr std::size_t kMostChains = 3;

/// What happens to one of Q, K and V. Any part may be missing.
struct Chain {
  Node product = nullptr, bias = nullptr, norm = nullptr, weight = nullptr;
  Node rope = nullptr, scale = nullptr, store = nullptr;
  Node heads = nullptr;  ///< [head size, heads, tokens], before the norm.
  std::vector<Node> nodes;

  View weights() const { return View(weight); }
  View rows() const { return View(store != nullptr ? store->src[1] : nullptr); }
  View out() const { return View(nodes.back()); }
};

// As in `kernels/rope_angles.cl` and `kernels/rope.cl`.
struct Frequencies {
  float log2_ratio, interpolated, extrapolated, ramp_start, ramp_end, magnitude;
};
struct Job {
  cl_uint first_head, first, pairs, halves, out_is_half;
  float epsilon, scale;
};

bool supports_rope(const ggml_tensor& node) {
  const int mode = node.op_params[2];
  return (mode == GGML_ROPE_TYPE_NORMAL || mode == GGML_ROPE_TYPE_NEOX) && is_f32_or_f16(&node) &&
         has_dense_rows(node.src[0]) && node.ne[0] % 2 == 0 && node.op_params[1] > 0;
}

Frequencies frequencies_of(const ggml_tensor& rope) {
  const auto dimensions = static_cast<float>(rope.op_params[1]);
  const float base = float_parameter(rope, 5), interpolated = float_parameter(rope, 6);
  const float extrapolated = float_parameter(rope, 7);
  Frequencies result = {-2 * std::log2(base) / dimensions, interpolated, extrapolated, 0, 0,
                        float_parameter(rope, 8)};
  if (extrapolated == 0) return result;

  // YaRN's ramp lies between the pairs that turn so many times over the trained context.
  const auto pair_that_turns = [&](float times) {
    const float wavelength = static_cast<float>(rope.op_params[4]) / times;
    return dimensions / 2 * std::log(wavelength / (2 * static_cast<float>(M_PI))) / std::log(base);
  };
  const float start = pair_that_turns(float_parameter(rope, 9));
  const float end = pair_that_turns(float_parameter(rope, 10));
  const bool rounds = rope.op_params[3] == 0;
  result.ramp_start = std::max(0.0F, rounds ? std::floor(start) : start);
  result.ramp_end = std::min(dimensions - 1, rounds ? std::ceil(end) : end);
  result.magnitude *= 1 - 0.1F * std::log(interpolated);
  return result;
}

/// Equal for nodes that turn by the same angles, as those of every layer do.
std::string angles_key(Node rope) {
  std::string key(reinterpret_cast<const char*>(rope->op_params), sizeof rope->op_params);
  return key.append(reinterpret_cast<const char*>(&rope->src[1]), 2 * sizeof(void*));
}

/// The cosine and sine for each pair and token.
View rotations_for(Encoder& encoder, Node rope) {
  const Sizes sizes = {static_cast<cl_uint>(rope->op_params[1]), sizes_of(*rope)[2], 1, 1};
  const auto [rotations, is_new] = encoder.table(angles_key(rope), sizes);
  if (is_new) {
    const Kernel kernel = encoder.elementwise("rope_angles");
    encoder.launch(kernel, Encoder::groups_for(kernel, rotations.elements() / 2),
                   View(rope->src[1]), View(rope->src[2]), rotations, frequencies_of(*rope));
  }
  return rotations;
}

/// The SET_ROWS that takes all of `value` in order, perhaps through views.
Node store_of(const Graph& graph, Node value) {
  while (ggml_is_contiguous(value)) {
    const Node reader = graph.only_reader(value);
    if (reader == nullptr || reader->src[0] != value) break;
    if (is(reader, GGML_OP_SET_ROWS)) {
      const bool suits = is_f32_or_f16(reader) && reader->src[1]->type == GGML_TYPE_I64 &&
                         ggml_nrows(reader) == reader->ne[1] && has_dense_rows(reader);
      return suits ? reader : nullptr;
    }
    if (!is_view(*reader) || reader->data != value->data ||
        ggml_nelements(reader) != ggml_nelements(value)) {
      break;
    }
    value = reader;
  }
  return nullptr;
}

std::optional<Chain> chain_from(const Graph& graph, Node start) {
  Chain chain;
  Node value = nullptr, next = start;
  const auto take = [&](ggml_op operation) -> Node {
    if (!is(next, operation) || (value != nullptr && next->src[0] != value)) return nullptr;
    value = next;
    if (!is_view(*value)) chain.nodes.push_back(value);
    next = graph.only_reader(value);
    return value;
  };
  const auto take_vector = [&](ggml_op operation) -> Node {
    if (!is(next, operation) || !is_f32_vector(next->src[1], next->ne[0])) return nullptr;
    return take(operation) != nullptr ? value->src[1] : nullptr;
  };

  chain.heads = start->src[0];
  if ((chain.product = take(GGML_OP_MUL_MAT)) != nullptr) {
    chain.bias = take_vector(GGML_OP_ADD);
    chain.heads = take(GGML_OP_RESHAPE);
    if (chain.heads == nullptr || ggml_nrows(start) != start->ne[1] ||
        chain.heads->ne[2] != start->ne[1] || chain.heads->ne[3] != 1) {
      return std::nullopt;
    }
  }
  if ((chain.norm = take(GGML_OP_RMS_NORM)) != nullptr) {
    if ((chain.weight = take_vector(GGML_OP_MUL)) == nullptr) return std::nullopt;
  }
  chain.rope = take(GGML_OP_ROPE);
  if (value == nullptr || !is_f32(value) || value->ne[0] % 2 != 0) return std::nullopt;
  if (is(next, GGML_OP_SCALE) && float_parameter(*next, 1) == 0) chain.scale = take(GGML_OP_SCALE);
  if ((chain.store = store_of(graph, value)) != nullptr) chain.nodes.push_back(chain.store);
  if (chain.rope == nullptr && (chain.store == nullptr || chain.product == nullptr)) {
    return std::nullopt;
  }
  return chain;
}

bool has_node(const std::vector<Chain>& chains, Node node) {
  return std::any_of(chains.begin(), chains.end(), [&](const Chain& chain) {
    return std::count(chain.nodes.begin(), chain.nodes.end(), node) != 0;
  });
}

std::size_t count_nodes(const std::vector<Chain>& chains) {
  std::size_t count = 0;
  for (const Chain& chain : chains) count += chain.nodes.size();
  return count;
}

/// Whether one launch can serve both.
bool go_together(const Chain& one, const Chain& other) {
  const auto input = [](const Chain& it) { return it.product ? it.product->src[1] : nullptr; };
  return input(one) == input(other) && one.heads->ne[2] == other.heads->ne[2] &&
         one.heads->ne[3] == other.heads->ne[3] &&
         (!one.rope || !other.rope || angles_key(one.rope) == angles_key(other.rope));
}

/// Whether `writer` may store its result while `reader` is still at work.
bool leaves_alone(const Chain& writer, const Chain& reader) {
  const View out = writer.out();
  const View x(reader.product != nullptr ? nullptr : reader.heads);
  const bool is_own = &writer == &reader;
  const bool may_be_in_place = is_own && writer.store == nullptr;
  return (may_be_in_place ? are_same_or_apart(x, out) : are_apart(x, out)) &&
         (is_own || are_apart(reader.out(), out)) && are_apart(reader.weights(), out) &&
         are_apart(reader.rows(), out) &&
         (is_own || (are_apart(View(reader.bias), out) &&
                     are_apart(View(reader.product ? reader.product->src[0] : nullptr), out)));
}

/// Whether the chains are just the nodes from `index` on, and can run at once.
bool can_fuse(const Graph& graph, std::size_t index, const std::vector<Chain>& chains) {
  for (std::size_t i = 0; i < count_nodes(chains); ++i) {
    if (!has_node(chains, graph[index + i])) return false;
  }
  for (const Chain& one : chains) {
    for (const Chain& other : chains) {
      if (!go_together(one, other) || !leaves_alone(one, other)) return false;
    }
  }
  return true;
}

/// Multiplies into scratch memory, with one call for weights that lie end to end. Returns each
/// chain's heads.
std::vector<View> project(Encoder& encoder, std::vector<Chain>& chains) {
  std::sort(chains.begin(), chains.end(), [](const Chain& one, const Chain& other) {
    return std::less<>()(one.product->src[0]->data, other.product->src[0]->data);
  });
  std::vector<Product> products;
  for (const Chain& chain : chains) {
    Product own(chain.product);
    own.bias = View(chain.bias);
    Product* last = products.empty() ? nullptr : &products.back();
    if (last != nullptr && !last->bias && !own.bias && last->precision == own.precision &&
        continues(last->tensors.back(), own.tensors[0])) {
      last->tensors.push_back(own.tensors[0]);
      last->out.size[0] += own.out.size[0];
    } else {
      products.push_back(own);
    }
  }

  cl_uint columns = 0;
  for (const Product& product : products) columns += product.out.size[0];
  const View scratch = encoder.temporary(0, {columns, products[0].out.size[1], 1, 1});
  std::vector<View> heads;
  std::size_t offset = 0;
  for (Product& product : products) {
    product.out = View(scratch.memory, offset, product.out.size);
    encode_product(encoder, product);
    for (const Node weights : product.tensors) {
      View& view =
          heads.emplace_back(scratch.memory, offset, sizes_of(*chains[heads.size()].heads));
      view.stride[2] = product.out.stride[1];
      offset += weights->ne[1] * sizeof(float);
    }
    offset = product.out.end();
  }
  return heads;
}

void encode_chains(Encoder& encoder, std::vector<Chain> chains) {
  struct Arguments {
    Job job{};
    View x, weight, rows, out;
  };
  std::array<Arguments, kMostChains> all;
  std::vector<View> heads;
  if (chains[0].product != nullptr) heads = project(encoder, chains);

  View rotations;
  cl_uint head_count = 0, longest = 0;
  bool normalises = false;
  for (std::size_t i = 0; i < kMostChains; ++i) {
    Job& job = all[i].job;
    job.first_head = head_count;
    if (i >= chains.size()) continue;
    const Chain& chain = chains[i];
    if (chain.rope != nullptr) {
      rotations = rotations_for(encoder, chain.rope);
      job.first = chain.rope->op_params[15];
      job.pairs = chain.rope->op_params[1] / 2;
      job.halves = chain.rope->op_params[2] == GGML_ROPE_TYPE_NEOX;
    }
    job.out_is_half = chain.nodes.back()->type == GGML_TYPE_F16;
    job.epsilon = chain.norm != nullptr ? float_parameter(*chain.norm, 0) : 0;
    job.scale = chain.scale != nullptr ? float_parameter(*chain.scale, 0) : 1;
    all[i] = {job, heads.empty() ? View(chain.heads) : heads[i], chain.weights(), chain.rows(),
              chain.out()};
    head_count += all[i].x.size[1];
    longest = std::max(longest, all[i].x.size[0]);
    normalises |= chain.norm != nullptr;
  }

  const auto& [a, b, c] = all;
  const Kernel kernel = Kernel("rope", encoder.threads_for(longest / 2))
                            .define("TYPE", ggml_type_name(a.x.type))
                            .define("NORMALISES", normalises);
  encoder.launch(kernel, std::size_t{head_count} * a.x.size[2] * a.x.size[3], rotations, head_count,
                 a.job, a.x, a.weight, a.rows, a.out, b.job, b.x, b.weight, b.rows, b.out, c.job,
                 c.x, c.weight, c.rows, c.out);
}

std::size_t encode_rope(Encoder& encoder, const Graph& graph, std::size_t index) {
  Chain chain;
  chain.rope = graph[index];
  chain.heads = chain.rope->src[0];
  chain.nodes = {chain.rope};
  encode_chains(encoder, {chain});
  return 1;
}

}  // namespace

std::size_t fuse_heads(Encoder& encoder, const Graph& graph, std::size_t index) {
  std::vector<Chain> chains;
  for (std::size_t i = index; i < graph.size() && chains.size() < kMostChains; ++i) {
    if (has_node(chains, graph[i])) continue;
    const std::optional<Chain> chain = chain_from(graph, graph[i]);
    if (!chain) break;
    chains.push_back(*chain);
  }
  while (!chains.empty() && !can_fuse(graph, index, chains)) chains.pop_back();
  if (!chains.empty()) encode_chains(encoder, chains);
  return count_nodes(chains);
}

const Operation kRope = {supports_rope, encode_rope};

}  // namespace mlgo::ggml
