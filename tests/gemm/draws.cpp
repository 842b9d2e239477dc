#include "gemm/draws.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "gemm/product.hpp"

namespace mlgo::testing {

std::uint32_t Draws::within(kernels::Range range, std::uint32_t usual) {
  // A build takes longer the larger a block is, so large values are rare.
  const std::uint32_t most = std::min(range.most, one_in(8) ? 2 * usual : usual) / range.step;
  return range.step * up_to(std::max(most, 1U));
}

Choice Draws::any_choice(Kernel kernel, GemmType family, const types::Types& types) {
  const kernels::Description& description = kernels::description_of(kernel);
  const kernels::Fields fields = description.fields(types);
  const auto block = [&](kernels::Range range) {
    return within(range, std::max(range.most / 2, 2 * range.step));
  };
  const std::uint32_t m0 = block(fields.m0);
  const std::uint32_t n0 =
      within(fields.n0, std::clamp(fields.n0.most / 2, 2 * fields.n0.step, 64U));
  const std::uint32_t k0 = within(
      fields.k0, fields.k0.most > 256 && one_in(2) ? 256 : std::max(16U, 2 * fields.k0.step));
  const std::uint32_t v0 = among({1, 2, 3, 4, 32});
  const std::uint32_t h0 = among({1, 2, 3, 4, 8, 64});
  const kernels::Packing packing = description.facts.packing;
  Choice choice{kernels::config_for(packing, family, m0, n0, k0, m0 * v0, n0 * h0), {kernel}};

  Config& config = choice.config;
  if (packing == kernels::Packing::Any && family != GemmType::Native) {
    if (one_in(7)) config.h0 = 0;
    config.interleave_rhs = one_in(2);
    config.transpose_rhs = one_in(2);
    config.export_cl_image = one_in(2);
    config.interleave_lhs = family == GemmType::Reshaped && one_in(2);
  }

  if (packing == kernels::Packing::Panels && family == GemmType::ReshapedOnlyRhs && one_in(4)) {
    config = kernels::config_for(kernels::Packing::Lines, family, m0, n0, k0, 1, 1);
  }

  Launch& launch = choice.launch;
  for (std::size_t i = 0; i < launch.lws.size(); ++i) {
    const kernels::Range range = fields.lws[i];
    launch.lws[i] = within(range, range.step * among({1, 2, 4, 8, 16}));
  }
  if (one_in(4)) launch.lws = {};
  if (fields.tile.most != 0 && !one_in(4)) launch.tile = {m0 * among({1, 1, 2, 7}), n0 * up_to(4)};
  if (fields.stages.most != 0 && !one_in(4)) launch.stages = within(fields.stages, 5);
  launch.async = fields.has_async && one_in(2);
  if (fields.splits_k) {
    launch.balance = one_in(3);
    launch.split_k = launch.balance ? 0 : among({0, 2, 3, 7});
    launch.resident = among({0, 1, description.facts.uses_tensor_cores ? 1U : 2U});
  }
  return choice;
}

std::optional<Choice> Draws::choice(Kernel kernel, GemmType family, const kernels::Target& target) {
  for (int attempt = 0; attempt < 10000; ++attempt) {
    const Choice drawn =
        kernels::without_idle_fields(any_choice(kernel, family, target.types), target);
    // A larger group may not have the registers to launch.
    if (!kernels::why_unsupported(drawn, target) &&
        kernels::tiling_of(drawn, target).work_items() <= 256 &&
        drawn.config.m0 * drawn.config.n0 <= (target.device.is_gpu ? 128 : 256)) {
      return drawn;
    }
  }
  return std::nullopt;
}

std::optional<Choice> Draws::small_choice(Kernel kernel, GemmType family,
                                          const kernels::Target& target) {
  std::optional<Choice> smallest = choice(kernel, family, target);
  for (int draw = 0; smallest && draw < 30; ++draw) {
    const std::optional<Choice> other = choice(kernel, family, target);
    if (other && products_of(*other) < products_of(*smallest)) smallest = other;
  }
  return smallest;
}

Problem Draws::storage(DataType dtype) {
  Problem problem;
  problem.dtype = dtype;
  const types::Types types = types::types_of(dtype);
  problem.requantize = types.is_integer() && one_in(2);
  if (problem.requantize && one_in(2)) problem.c_type = types.b->type;
  if (!types.is_integer() && one_in(3)) problem.c_type = ElementType::F32;
  if (types.b_is_narrower() && one_in(3)) problem.precision = Precision::Reduced;
  if (dtype == DataType::F16 && one_in(2)) problem.precision = Precision::Half;
  problem.order = one_in(3) ? Order::ColumnMajor : Order::RowMajor;
  problem.a.transposed = one_in(3);
  problem.b.transposed = one_in(2);
  problem.c.transposed = one_in(8);
  return problem;
}

void Draws::pad(Layout& layout, const Problem& problem, std::size_t rows, std::size_t columns,
                std::uint32_t unit) {
  if (one_in(2)) return;
  const bool by_rows = (problem.order == Order::RowMajor) != layout.transposed;
  layout.ld = (by_rows ? columns : rows) + std::size_t{unit} * (up_to(4) - 1);
  if (one_in(2))
    layout.batch_stride = layout.ld * (by_rows ? rows : columns) + std::size_t{unit} * up_to(3);
}

Case Draws::sized(Problem storage, std::uint32_t most) {
  // Many cases keep to whole, aligned quads or chunks, since those take the kernels' fast paths.
  return sized(storage, most, among({1, 1, 1, 2, 4, 4, 16, 16}));
}

Case Draws::sized(Problem storage, std::uint32_t most, std::uint32_t unit) {
  const auto size = [&](std::uint32_t limit) {
    const std::uint32_t drawn = one_in(2) ? up_to(limit) : among({1, 2, 3, 5, 17, 63, 65, 127});
    return (std::min(drawn, limit) + unit - 1) / unit * unit;
  };
  Case drawn{storage};
  Problem& problem = drawn.problem;
  problem.m = size(most);
  problem.n = size(most);
  problem.k = size(one_in(4) ? 8 * most : most);
  problem.batch = among({1, 1, 2, 3});
  problem.outer_batch = among({1, 1, 1, 2, 3});
  if (problem.outer_batch > 1)
    problem.m = std::min<std::size_t>(problem.m, round_up(most / 3, unit));
  const types::Types types = gemm::types_of(problem);
  if (const auto& blocks = types.b->blocks; blocks && !blocks->pads_rows)
    problem.k = round_up(problem.k, blocks->block);
  pad(problem.a, problem, problem.m, problem.k, unit);
  pad(problem.b, problem, problem.k, problem.n, unit);
  pad(problem.c, problem, problem.m, problem.n, unit);
  if (one_in(8)) problem.a.batch_stride = 0;
  if (one_in(8)) problem.a.outer_stride = 0;
  if (one_in(6)) {
    problem.stack = up_to(4);
    if (one_in(2)) problem.index_stride = up_to(5) - 1;
  } else {
    if (one_in(4)) problem.b.batch_stride = 0;
    if (one_in(4)) problem.b.outer_stride = 0;
  }
  for (std::size_t& offset : drawn.offsets)
    offset = one_in(2) ? 0 : one_in(8) ? 1 : unit * up_to(5);
  if (one_in(2)) problem.activation = static_cast<Activation>(up_to(5));
  drawn.alpha = one_in(2) ? 1 : -0.75F;
  drawn.beta = one_in(3) ? 0.5F : 0;
  drawn.has_bias = one_in(2);
  drawn.seed = up_to(1000);
  if (!types.is_integer()) {
    drawn.has_gated = one_in(5);
    drawn.has_residual = one_in(5);
    return drawn;
  }

  drawn.alpha = 1;
  drawn.beta = 0;
  problem.activation = static_cast<Activation>(among({0, 0, 1, 2}));
  const auto zero_point = [&](const types::Element* type) {
    return type->lowest + std::int32_t(one_in(2) ? among({0, 128, 255}) : up_to(254));
  };
  drawn.quantization = {
      zero_point(types.a), zero_point(types.b), zero_point(types.requantizes() ? types.c : types.a),
      std::int32_t((1 << 30) + (one_in(2) ? 0 : up_to(1 << 30) - 1)), std::int32_t(up_to(16)) - 3};
  if (one_in(2)) drawn.quantization.rounding = Rounding::Onnx;
  drawn.has_column_zeros = one_in(3);
  drawn.scales_each_column = problem.requantize && one_in(2);
  return drawn;
}

}  // namespace mlgo::testing
