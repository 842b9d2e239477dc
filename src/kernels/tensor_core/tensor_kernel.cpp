#include "kernels/tensor_core/tensor_kernel.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace mlgo::kernels {

TensorKernel::TensorKernel(std::uint32_t least_stages, std::string_view file,
                           std::string_view persistent_entry_point)
    : Description({file, "tensor", Packing::Lines, /*shares_local_memory=*/true,
                   /*crosses_tiles=*/true, /*uses_tensor_cores=*/true, /*rounds_operands=*/false,
                   persistent_entry_point}),
      least_stages_(least_stages) {}

void TensorKernel::require(Requirements& rules, const Target& target) const {
  const std::uint32_t bytes = target.types.b->bytes;
  rules.need(bytes <= 2 && !target.types.has_blocks(), "a B of 16-bit floats or 8-bit integers");
}

Fields TensorKernel::fields_with(Range m0, Range n0, std::uint32_t team_rows,
                                 const types::Types& types) {
  const std::uint32_t line = kLineBytes / std::max(types.b->bytes, 1U);
  Fields fields{m0, n0, {line, line}, {Range{4, 32}, Range{team_rows, 64}, kOnlyOne}, kAnyStages};
  fields.splits_k = true;
  fields.is_reshaped_only = types.b_is_narrower();
  return fields;
}

void TensorKernel::constrain(Requirements& rules, const Choice& choice, const Tiling& tiling,
                             const Target& /*target*/) const {
  const std::uint32_t items = tiling.work_items();
  rules.need(items == 64 || items == 128 || items == 256, "an lws with 64, 128 or 256 work-items");
  rules.at_most(std::uint64_t{choice.config.m0} * choice.config.n0, 128, "sums in a work-item");
  rules.need(tiling.stages >= least_stages_, std::to_string(least_stages_) + " stages or more");
}

void TensorKernel::plan(Tiling& tiling, const Choice& choice, const Target& /*target*/) const {
  tiling.stages = choice.launch.stages != 0 ? choice.launch.stages : 4;
  tiling.pass_rows = choice.config.m0;
  const std::size_t lines = std::size_t{tiling.rows} + tiling.columns;
  const std::size_t output = std::size_t{tiling.rows} * (tiling.columns + 8) * types::kSumBytes;
  // As in tensor.cl: a tail for each line, the zero points' terms, and room to align.
  const std::size_t stage = round_up(lines * (kLineBytes + 16), 1024);
  tiling.local_bytes =
      std::max(tiling.stages * stage, output) + lines * 2 * types::kSumBytes + 1024;
}

std::optional<Conversion> TensorKernel::conversion(const Choice& /*choice*/,
                                                   const types::Types& types,
                                                   const Shape& shape) const {
  if (!types.b_is_narrower()) return std::nullopt;
  // As in convert_lhs.cl. Rounding to nearest gains a bit with each part.
  const std::uint32_t parts = types.may_round ? 1 : ceil_div(types.a->digits, types.b->digits + 1);
  const std::uint32_t line = kLineBytes / Conversion::kElementBytes;
  const std::uint64_t stride = parts * round_up(shape.k, line) + line;
  return Conversion{stride * shape.m, stride, parts, shape.m};
}

void TensorKernel::offer_with(Designs designs, const Candidates& candidates) {
  if (candidates.target.types.b_is_narrower()) {
    return candidates.offer_designs(designs, GemmType::Reshaped, true);
  }
  candidates.offer_designs(designs, true);
  // Tensor cores read bytes only along K, so a changing RHS of them is often worth packing.
  if (candidates.target.types.is_integer() && candidates.tier == Mode::Rapid) {
    candidates.offer_designs(designs, GemmType::ReshapedOnlyRhs, true);
  }
}

}  // namespace mlgo::kernels
