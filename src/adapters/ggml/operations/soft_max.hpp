#pragma once

#include "adapters/ggml/encoder.hpp"

namespace mlgo::ggml {

/// How a product of a query and a key becomes a score. As in `kernels/shared/scores.cl`.
struct Scoring {
  float scale, cap, max_bias;
};

struct SoftMax {
  View x, mask, sinks, out;
  Scoring scoring;
  /// As in `kernels/soft_max.cl`.
  struct {
    cl_uint token, head, sequence, heads;
  } origin;
  float out_scale = 1;
};

void encode_soft_max(Encoder& encoder, const SoftMax& it);

}  // namespace mlgo::ggml
