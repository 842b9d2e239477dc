#include "gemm/plan/recorded_call.hpp"

#include "types/block_element.hpp"

namespace mlgo::gemm {

shapes::Traits traits_of(const Job& job) {
  const Product& product = job.product;
  const Types& types = product.types;
  const Types usual = types::types_of(types.dtype);
  shapes::Traits traits{types.dtype, job.weights ? RhsUse::Constant : RhsUse::Changing};
  traits.a_transposed = !product.a.along_k;
  traits.b_transposed = job.weights ? job.weights->was_transposed : product.b.along_k;
  traits.c_transposed = !product.c.along_k;
  if (types.c != usual.c) traits.c_type = types.c->type;
  if (types.may_round != usual.may_round) {
    traits.precision = types.may_round ? Precision::Reduced : Precision::Full;
  }
  traits.stack = product.stack;
  if (const std::uint32_t matrices = product.b.matrices.count();
      product.stack == 0 && matrices != product.shape.b) {
    traits.b_matrices = matrices;
  }
  if (types.has_blocks()) {
    const BlockWeights blocks = types::weights_of(*types.b, product.shape.n, product.shape.k);
    traits.group_size = static_cast<std::uint32_t>(blocks.group_size);
    traits.scale_type = blocks.scale_type;
    traits.has_zero_points = blocks.has_zero_points;
  } else if (job.weights && job.weights->dtype != types.dtype) {
    traits.packed_for = job.weights->dtype;
  }
  return traits;
}

}  // namespace mlgo::gemm
