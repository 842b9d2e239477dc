#pragma once

#include "kernels/description.hpp"
#include "kernels/dot_product.hpp"

namespace mlgo::kernels {

/// Chooses among the kinds of arithmetic in step.cl.
inline void define_arithmetic(BuildOptions& options, const Target& target) {
  const types::Types& types = target.types;
  options.define("SUMS_IN_HALF", types.may_sum_in_half && target.device.has("cl_khr_fp16"));
  if (types.is_integer()) allow_dot_product(options, target.device);
}

}  // namespace mlgo::kernels
