// FLASH_ATTN_EXT: which kernel takes it, and in what shape.

#include <algorithm>

#include "adapters/ggml/operations/product.hpp"
#include "adapters/ggml/operations/soft_max.hpp"

namespace mlgo::ggml {
namespace {

constexpr std::int64_t kLargestHead = 576;
constexpr std::size_t kMostScores = 10 << 20;

struct Attention {
  explicit Attention(Node node)
      : q(node->src[0]),
        k(node->src[1]),
        v(node->src[2]),
        mask(node->src[3]),
        sinks(node->src[4]),
        out(node),
        scoring{float_parameter(*node, 0), float_parameter(*node, 2), float_parameter(*node, 1)} {}

  Kernel kernel(const char* name, std::size_t threads) const {
    return Kernel(name, threads)
        .define("KEY_SIZE", k.size[0])
        .define("VALUE_SIZE", v.size[0])
        .define("KEY_TYPE", ggml_type_name(k.type))
        .define("VALUE_TYPE", ggml_type_name(v.type))
        .define("CAPPED", scoring.cap != 0);
  }

  View q, k, v, mask, sinks, out;
  Scoring scoring;
};

/// The kernels read eight elements at a time.
bool is_readable_cache(Node cache) {
  const std::size_t starts = cache->view_offs | cache->nb[1] | cache->nb[2] | cache->nb[3];
  return is_cache_type(cache->type) && has_dense_rows(cache) && cache->ne[0] % 8 == 0 &&
         cache->ne[0] <= kLargestHead && cache->ne[1] != 0 &&
         (ggml_is_quantized(cache->type) || starts % 16 == 0);
}

bool supports_attention(const ggml_tensor& node) {
  const Node k = node.src[1], v = node.src[2], mask = node.src[3];
  const bool lists_rows = node.src[5] != nullptr;
  return has_f32_rows(node.src[0]) && is_readable_cache(k) && is_readable_cache(v) &&
         k->ne[2] == v->ne[2] && !lists_rows &&
         (mask == nullptr || (mask->type == GGML_TYPE_F16 && has_dense_rows(mask)));
}

/// Part of the cache, in a type that the library multiplies where it lies.
View as_floats(Encoder& encoder, const View& cache, std::size_t temporary) {
  if (!ggml_is_quantized(cache.type)) return cache;
  const View halves = encoder.temporary(temporary, cache.size, GGML_TYPE_F16);
  const Kernel kernel =
      encoder.elementwise("dequantize").define("TYPE", ggml_type_name(cache.type));
  encoder.launch(kernel, Encoder::groups_for(kernel, cache.elements() / 8), cache, halves);
  return halves;
}

/// Queries by keys, a softmax, and the probabilities by values.
void encode_block(Encoder& encoder, const Attention& it, const decltype(SoftMax::origin)& origin) {
  const Sizes sizes = {it.k.size[1], it.q.size[1], it.q.size[2], it.q.size[3]};
  const View scores = encoder.temporary(0, sizes);
  encode_product(encoder, Product(it.k, it.q, scores));

  // As halves they are quicker to move. The scale keeps the small ones among F16's normal numbers.
  constexpr float kScale = 1 << 14;
  const View probabilities =
      it.v.type == GGML_TYPE_F16 ? encoder.temporary(1, sizes, GGML_TYPE_F16) : scores;
  encode_soft_max(encoder, {scores, it.mask, it.sinks, probabilities, it.scoring, origin, kScale});
  Product sum(it.v.swapped(0, 1), probabilities, it.out.swapped(1, 2));
  sum.alpha = 1 / kScale;
  encode_product(encoder, sum);
}

/// For a prompt, whose time goes into arithmetic, the library does the products. They go in blocks
/// of heads and tokens, so that the scores need the same memory however long the cache is.
void encode_blocks(Encoder& encoder, const Attention& it) {
  const std::size_t most_scores = std::min<std::size_t>(
      kMostScores, encoder.engine().device().max_buffer_bytes / sizeof(float));
  const std::size_t sharing = it.q.size[2] / it.k.size[2];
  // The size of a dimension's equal parts, of which each element brings `scores`.
  const auto part_of = [&](std::size_t count, std::size_t scores) {
    return ceil_div(count, ceil_div(count, std::max<std::size_t>(most_scores / scores, 1)));
  };
  const std::size_t token_scores = sharing * it.k.size[1];
  const std::size_t tokens = part_of(it.q.size[1], token_scores);
  const std::size_t heads = part_of(it.k.size[2], token_scores * it.q.size[1]);

  for (cl_uint sequence = 0; sequence < it.q.size[3]; ++sequence) {
    for (cl_uint head = 0; head < it.k.size[2]; head += heads) {
      const auto part = [&](const View& cache) {
        return cache.slice(3, sequence / (it.q.size[3] / cache.size[3]), 1).slice(2, head, heads);
      };
      const auto first = static_cast<cl_uint>(head * sharing);
      Attention block = it;
      block.k = as_floats(encoder, part(it.k), 2);
      block.v = as_floats(encoder, part(it.v), 3);
      for (cl_uint token = 0; token < it.q.size[1]; token += tokens) {
        block.q =
            it.q.slice(3, sequence, 1).slice(2, first, heads * sharing).slice(1, token, tokens);
        block.out =
            it.out.slice(3, sequence, 1).slice(1, first, heads * sharing).slice(2, token, tokens);
        encode_block(encoder, block, {token, first, sequence, it.q.size[2]});
      }
    }
  }
}

/// How many heads one work-group can serve from one reading of the cache.
std::size_t heads_sharing(const Attention& it, std::size_t most) {
  if (it.mask.size[2] > 1) return 1;
  std::size_t heads = std::clamp<std::size_t>(most, 1, 4);
  while (it.q.size[2] / it.k.size[2] % heads != 0) --heads;
  return heads;
}

void encode_rows(Encoder& encoder, const Attention& it) {
  const Device& device = encoder.engine().device();
  const std::size_t threads = encoder.threads_for(256);
  const std::size_t eights = it.v.size[0] / 8, keys = it.k.size[1];
  const std::size_t lanes = std::min({power_of_two_for(eights), threads, std::size_t{32}});
  const std::size_t slice_keys = encoder.is_serial() ? 16 : lanes;
  const std::size_t chunk = threads / lanes * slice_keys;

  // A long cache is cut into parts, to fill the device. A short one is not worth a second launch.
  std::size_t heads = heads_sharing(it, 512 / std::max(it.k.size[0], it.v.size[0]));
  const std::size_t wanted = ceil_div(2 * device.compute_units, it.q.rows() / heads);
  const std::size_t chunks = ceil_div(keys, chunk);
  const std::size_t part_chunks = keys <= 512 ? chunks : ceil_div(chunks, wanted);
  const auto part_count = static_cast<cl_uint>(ceil_div(chunks, part_chunks));
  if (2 * it.q.rows() / heads * part_count < device.compute_units) heads = 1;

  View parts;
  if (part_count > 1) {
    parts = encoder.temporary(
        0, {it.v.size[0] + 2, part_count, it.q.size[2], it.q.size[1] * it.q.size[3]});
  }
  const Kernel kernel = it.kernel("attention_row", threads)
                            .define("HEADS", heads)
                            .define("LANES", lanes)
                            .define("SLICE_KEYS", slice_keys);
  encoder.launch(kernel, it.q.rows() / heads * part_count, it.q, it.k, it.v, it.mask, it.sinks,
                 it.out, it.scoring, parts, static_cast<cl_uint>(part_chunks * chunk));
  if (!parts) return;
  const Kernel merge = encoder.elementwise("attention_merge");
  encoder.launch(merge, Encoder::groups_for(merge, it.out.elements()), parts, it.sinks, it.out);
}

std::size_t encode_attention(Encoder& encoder, const Graph& graph, std::size_t index) {
  encoder.require_unpacked(*graph[index]->src[1]);
  encoder.require_unpacked(*graph[index]->src[2]);
  const Attention attention(graph[index]);
  constexpr std::size_t kFewestPromptTokens = 32;
  (attention.q.size[1] < kFewestPromptTokens ? encode_rows : encode_blocks)(encoder, attention);
  return 1;
}

}  // namespace

const Operation kAttention = {supports_attention, encode_attention};

}  // namespace mlgo::ggml
