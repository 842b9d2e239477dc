#include "adapters/ggml/operations/soft_max.hpp"

#include "adapters/ggml/operations/operations.hpp"

namespace mlgo::ggml {

void encode_soft_max(Encoder& encoder, const SoftMax& it) {
  const std::size_t width = vector_width({it.x, it.mask, it.out});
  const Kernel kernel = encoder.row_wise("soft_max", it.x, width)
                            .define("CAPPED", it.scoring.cap != 0)
                            .define("MASK_TYPE", ggml_type_name(it.mask.type))
                            .define("OUT_TYPE", ggml_type_name(it.out.type));
  encoder.launch(kernel, it.x.rows(), it.x, it.mask, it.sinks, it.out, it.scoring, it.origin,
                 it.out_scale);
}

const Operation kSoftMax = {
    maps_f32_rows, [](Encoder& encoder, const Graph& graph, std::size_t index) -> std::size_t {
      const Node node = graph[index];
      const View x(node->src[0]), mask(node->src[1]), sinks(node->src[2]), out(node);
      const Scoring scoring = {float_parameter(*node, 0), 0, float_parameter(*node, 1)};
      encode_soft_max(encoder, {x, mask, sinks, out, scoring, {0, 0, 0, x.size[2]}});
      return 1;
    }};

}  // namespace mlgo::ggml
