#include "gemm/draws.hpp"

#include "gemm/choice_traits.hpp"

namespace mlgo::testing {

Choice Draws::any_choice(Kernel kernel, GemmType family, DataType dtype) {
  Choice choice{{family}, {kernel}};
  Config& config = choice.config;
  Launch& launch = choice.launch;
  switch (kernel) {
    case Kernel::Block:
      config.m0 = up_to(8);
      config.n0 = among({1, 2, 3, 4, 8, 16});
      config.k0 = among({1, 2, 3, 4, 8, 16});
      if (one_in(2)) launch.lws = {among({1, 2, 3, 8, 16}), among({1, 2, 4, 5}), 1};
      break;
    case Kernel::Tiled:
      config.m0 = among({4, 4, 8, 12});
      config.n0 = among({4, 4, 8});
      config.k0 = among({4, 8, 8, 16});
      launch.lws = {among({1, 2, 4, 6, 8, 16}), among({1, 2, 3, 4, 8, 16}), among({1, 1, 2, 4})};
      launch.stages = among({0, 2, 3, 4});
      break;
    case Kernel::Gemv:
      config.m0 = among({1, 2, 3, 4, 8});
      config.n0 = among({4, 4, 8});
      config.k0 = among({4, 8});
      launch.lws = {among({1, 2, 3, 8, 32}), 1, among({1, 2, 6, 8, 32})};
      break;
    case Kernel::Cached:
      config.m0 = among({1, 2, 3, 6, 12});
      config.n0 = among({4, 8, 16, 32, 48, 64});
      config.k0 = among({1, 8, 31, 256});
      if (!one_in(4)) launch.tile = {config.m0 * among({1, 1, 2, 7}), config.n0 * up_to(4)};
      break;
    case Kernel::Mma:
      config.m0 = among({2, 4, 6, 8});
      config.n0 = among({4, 8, 12, 16});
      launch.lws = {among({4, 8, 16}), among({8, 16, 32}), 1};
      break;
    case Kernel::Wgmma:
      config.m0 = among({2, 2, 4});
      config.n0 = among({16, 32, 48, 64});
      launch.lws = {among({4, 4, 8}), among({32, 64}), 1};
      break;
  }
  const bool is_tensor = kernel == Kernel::Mma || kernel == Kernel::Wgmma;
  if (is_tensor || kernel == Kernel::Tiled || kernel == Kernel::Gemv) {
    launch.async = !is_tensor && one_in(2);
    launch.balance = one_in(3);
    launch.split_k = launch.balance ? 0 : among({0, 2, 3, 7});
    launch.resident = among({0, 1, is_tensor ? 1U : 2U});
  }
  if (is_tensor) {
    config.k0 = dtype == DataType::F16 ? 64 : 128;
    config.transpose_rhs = family != GemmType::Native;
    launch.stages = among({2, 3, 4, 6});
    return choice;
  }

  const bool any_packing = kernel == Kernel::Block;
  if (family != GemmType::Native) {
    config.h0 = among({0, 1, 2, 3, 4, 8, 64});
    config.interleave_rhs = !any_packing || one_in(2);
    config.transpose_rhs = any_packing && one_in(2);
    config.export_cl_image = any_packing && one_in(2);
  }
  if (family == GemmType::Reshaped) {
    config.v0 = among({1, 2, 3, 4, 32});
    config.interleave_lhs = !any_packing || one_in(2);
  }
  return choice;
}

std::optional<Choice> Draws::choice(Kernel kernel, GemmType family, DataType dtype,
                                    const Device& device) {
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const Choice drawn = any_choice(kernel, family, dtype);
    // NVIDIA's built kernels allow no more than this, whatever the device says.
    const bool fits_baseline_device = gemm::traits_of(drawn, dtype, device).work_group_size <= 256;
    if (fits_baseline_device && !gemm::why_unsupported(drawn, dtype, device)) return drawn;
  }
  return std::nullopt;
}

Problem Draws::storage(DataType dtype) {
  Problem problem;
  problem.dtype = dtype;
  problem.requantize = dtype == DataType::QASYMM8 && one_in(2);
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
  const std::uint32_t unit = among({1, 1, 1, 2, 4, 4, 16, 16});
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
  pad(problem.a, problem, problem.m, problem.k, unit);
  pad(problem.b, problem, problem.k, problem.n, unit);
  pad(problem.c, problem, problem.m, problem.n, unit);
  if (one_in(8)) problem.a.batch_stride = 0;
  if (one_in(4)) problem.b.batch_stride = 0;
  for (std::size_t& offset : drawn.offsets)
    offset = one_in(2) ? 0 : one_in(8) ? 1 : unit * up_to(5);
  if (one_in(2)) problem.activation = static_cast<Activation>(up_to(4));
  drawn.alpha = one_in(2) ? 1 : -0.75F;
  drawn.beta = one_in(3) ? 0.5F : 0;
  drawn.has_bias = one_in(2);
  drawn.seed = up_to(1000);
  if (problem.dtype != DataType::QASYMM8) return drawn;

  drawn.alpha = 1;
  drawn.beta = 0;
  problem.activation = static_cast<Activation>(among({0, 0, 1, 2}));
  const auto zero_point = [&] {
    return std::int32_t(one_in(2) ? among({0, 128, 255}) : up_to(254));
  };
  drawn.quantization = {zero_point(), zero_point(), zero_point(),
                        std::int32_t((1 << 30) + (one_in(2) ? 0 : up_to(1 << 30) - 1)),
                        std::int32_t(up_to(16)) - 3};
  drawn.scales_each_column = problem.requantize && one_in(2);
  return drawn;
}

}  // namespace mlgo::testing
