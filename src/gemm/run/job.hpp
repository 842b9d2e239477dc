#pragma once

#include <optional>

#include "gemm/product.hpp"
#include "gemm/run/weights.hpp"

namespace mlgo::gemm {

/// A product, and the weights that stand in for its B if that is constant.
struct Job {
  Product product;
  std::optional<WeightsLayout> weights;
};

/// Throws if the problem cannot be right, or does not fit the weights.
Job job_of(const Problem& problem, const WeightsLayout* weights);

/// For where a B is taken from a buffer, which block-quantised weights cannot be.
void refuse_unpacked_blocks(const Types& types);

}  // namespace mlgo::gemm
