#include "gemm/run/job.hpp"

#include <string>

#include "base/arithmetic.hpp"
#include "base/refuse.hpp"

namespace mlgo::gemm {
namespace {

/// How the problem's products share the weights' matrices. Throws if they cannot.
Layout sharing_of(const Problem& problem, const WeightsLayout& weights) {
  const std::uint64_t count = weights.matrices;
  if (problem.k == weights.k && problem.n == weights.n) {
    if (problem.stack != 0) {
      if (count == problem.stack) return {};
    } else if (count == 1) {
      return {false, kDense, 0, 0};
    } else if (count == times(problem.batch, problem.outer_batch)) {
      return {};
    } else if (count == problem.outer_batch &&
               (problem.b.batch_stride == 0 || count != problem.batch)) {
      return {false, kDense, 0};
    } else if (count == problem.batch) {
      return {false, kDense, kDense, 0};
    }
  }
  const auto sizes = [](std::size_t k, std::size_t n, const char* kind, std::size_t matrices) {
    return "K=" + std::to_string(k) + ", N=" + std::to_string(n) + " and a " + kind + " of " +
           std::to_string(matrices);
  };
  refuse("the problem has " +
         (problem.stack != 0
              ? sizes(problem.k, problem.n, "stack", problem.stack)
              : sizes(problem.k, problem.n, "batch", times(problem.batch, problem.outer_batch))) +
         ", but the packed weights have " + sizes(weights.k, weights.n, "batch", count));
}

}  // namespace

void refuse_unpacked_blocks(const Types& types) {
  if (types.has_blocks()) {
    refuse(types.b->printed_name() +
           " weights must first be packed by pack_blocks, and then be given as packed_b");
  }
}

Job job_of(const Problem& problem, const WeightsLayout* weights) {
  if (weights == nullptr) {
    refuse_unpacked_blocks(types_of(problem));
    return {product_of(problem)};
  }
  Problem packed = problem;
  packed.b = sharing_of(problem, *weights);
  return {product_of(packed, weights->element), *weights};
}

}  // namespace mlgo::gemm
