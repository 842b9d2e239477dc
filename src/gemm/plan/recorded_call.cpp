#include "gemm/plan/recorded_call.hpp"

#include "base/refuse.hpp"
#include "shapes/table.hpp"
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
  if (types.may_sum_in_half) {
    traits.precision = Precision::Half;
  } else if (types.may_round != usual.may_round) {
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

Problem recorded_problem(const shapes::Counted& entry) {
  const Shape& shape = entry.shape;
  const shapes::Traits& traits = entry.traits;
  Problem problem{shape.m, shape.n, shape.k, shape.b, traits.dtype.value()};
  problem.a.transposed = traits.a_transposed;
  problem.b.transposed = traits.b_transposed;
  problem.c.transposed = traits.c_transposed;
  problem.c_type = traits.c_type;
  problem.precision = traits.precision;
  problem.stack = traits.stack;
  const std::uint32_t matrices = recorded_matrices(entry);
  if (traits.stack != 0 || matrices == shape.b) return problem;
  if (shape.b % matrices != 0) refuse("the batch is not a multiple of b_matrices");

  // The runtime did not fold this batch into M, so it gets strides that cannot be folded.
  if (matrices > 1) {
    problem.batch = matrices;
    problem.outer_batch = shape.b / matrices;
    problem.b.outer_stride = 0;
  } else if (shape.m > 1 || traits.rhs == RhsUse::Constant) {
    problem.b.batch_stride = 0;
    problem.c.batch_stride = problem.m * problem.n + 4;
  }
  return problem;
}

std::uint32_t recorded_matrices(const shapes::Counted& entry) {
  const shapes::Traits& traits = entry.traits;
  if (traits.stack != 0) return traits.stack;
  return traits.b_matrices != 0 ? traits.b_matrices : entry.shape.b;
}

BlockWeights recorded_blocks(const shapes::Counted& entry) {
  const shapes::Traits& traits = entry.traits;
  return {types::types_of(traits.dtype.value()).b->type,
          entry.shape.n,
          entry.shape.k,
          recorded_matrices(entry),
          traits.group_size,
          traits.scale_type,
          traits.has_zero_points};
}

std::vector<shapes::Counted> completed(const std::vector<shapes::Counted>& entries,
                                       DataType dtype) {
  shapes::Table table;
  for (shapes::Counted entry : entries) {
    const DataType own = entry.traits.dtype.value_or(dtype);
    const std::optional<RhsUse> named =
        types::types_of(own).has_blocks() ? RhsUse::Constant : entry.traits.rhs;
    entry.traits.dtype = own;
    for (const RhsUse rhs : {RhsUse::Changing, RhsUse::Constant}) {
      entry.traits.rhs = rhs;
      if (named.value_or(rhs) == rhs) table.add(entry);
    }
  }
  return table.entries();
}

}  // namespace mlgo::gemm
