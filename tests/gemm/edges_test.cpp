// Sizes just above a whole number of tiles, and rows that start at any address: the kernels have
// paths of their own for both, which drawn cases seldom reach with several full tiles.

#include "gemm/choice_traits.hpp"
#include "gemm/fixture.hpp"
#include "gemm/run/schedule.hpp"
#include "kernels/pack_format.hpp"

namespace mlgo::testing {
namespace {

struct Design {
  const char* name;
  DataType dtype;
  std::uint32_t m0, n0, k0;
  const char* launch;
};

constexpr DataType kF16 = DataType::F16;
constexpr DataType kQasymm8 = DataType::QASYMM8;
constexpr Design kDesigns[] = {
    {"tiled", DataType::F32, 4, 4, 4, "kernel=tiled, lws=4x4, balance=1"},
    {"tiled_async", DataType::F32, 8, 8, 8, "kernel=tiled, lws=8x4, balance=1, async=1"},
    {"mma_halves", kF16, 4, 16, 64, "kernel=mma, lws=4x16, stages=2, balance=1"},
    {"mma_bytes", kQasymm8, 4, 16, 128, "kernel=mma, lws=4x16, stages=2, balance=1"},
    {"wgmma_halves", kF16, 2, 48, 64, "kernel=wgmma, lws=4x64, stages=3, balance=1"},
    {"wgmma_bytes", kQasymm8, 2, 32, 128, "kernel=wgmma, lws=4x32, stages=4, balance=1"},
    {"tma_halves", kF16, 2, 32, 64, "kernel=tma, lws=4x64, stages=3, balance=1"},
};

class Edges : public Watched, public ::testing::WithParamInterface<Design> {};

/// A number of compute units on which the schedule has edge tiles, or 0.
cl_uint units_for_edge_tiles(const Choice& choice, const kernels::Tiling& tiling,
                             const Shape& shape, DataType dtype) {
  for (cl_uint units = 1; units <= 256; ++units) {
    if (gemm::schedule_of(choice, tiling, shape, types::types_of(dtype), units).edge_tiles != 0)
      return units;
  }
  return 0;
}

TEST_P(Edges, AnEdgeTileAtAnyAddressIsRight) {
  const Design& design = GetParam();
  const Choice choice{{GemmType::Native, design.m0, design.n0, design.k0},
                      parse_launch(design.launch)};
  if (const auto objection =
          kernels::why_unsupported(choice, {shared_.device(), types::types_of(design.dtype)})) {
    GTEST_SKIP() << *objection;
  }
  const kernels::Tiling tiling =
      kernels::tiling_of(choice, {shared_.device(), types::types_of(DataType::F32)});
  // Only inline PTX has a different way for each direction of the operands, and builds are slow.
  for (unsigned flags = 0; flags < (kernels::uses_ptx(choice.launch) ? 4 : 1); ++flags) {
    for (const auto& [rows, columns] : {std::pair{0U, 1U}, {1U, 0U}, {0U, 6U}}) {
      const Shape shape{3 * tiling.rows + rows, 2 * tiling.columns + columns, 1000 + rows + columns,
                        2};
      const cl_uint units = units_for_edge_tiles(choice, tiling, shape, design.dtype);
      ASSERT_NE(units, 0U) << shape.m << "x" << shape.n;
      spy_.pretend(CL_DEVICE_MAX_COMPUTE_UNITS, units);
      Case tried{{shape.m, shape.n, shape.k, shape.b, design.dtype}};
      tried.problem.a.transposed = (flags & 1) != 0;
      tried.problem.b.transposed = (flags & 2) != 0;
      tried.problem.activation = rows == 0 ? Activation::None : Activation::Relu;
      tried.has_bias = columns != 0;
      if (design.dtype == kQasymm8) tried.quantization = {3, 200};
      std::fill(std::begin(tried.offsets), std::end(tried.offsets), 5 * rows);
      Trial trial(new_runtime(), tried);
      trial.run(choice);
      ASSERT_TRUE(trial.is_right());
    }
  }
}

using Realigning = Watched;

TEST_F(Realigning, ComesFirstWhereManyTilesReadOddLines) {
  spy_.pretend(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{1});
  for (const DataType dtype : {kF16, kQasymm8}) {
    const Choice choice{{GemmType::Native, 2, 4, dtype == kF16 ? 64U : 128U},
                        parse_launch("kernel=mma, lws=16x16, stages=2")};
    if (const auto objection =
            kernels::why_unsupported(choice, {shared_.device(), types::types_of(dtype)})) {
      GTEST_SKIP() << *objection;
    }
    for (const bool transposed : {false, true}) {
      Case tried{{513, 515, 517, 2, dtype}};
      tried.problem.b.transposed = transposed;
      tried.problem.a.batch_stride = transposed ? 0 : kDense;
      std::fill(std::begin(tried.offsets), std::end(tried.offsets), 3);
      Trial trial(new_runtime(), tried);
      trial.run(choice);
      EXPECT_THAT(launched_kernels(), Contains("realign"));
      EXPECT_TRUE(trial.is_right());
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, Edges, ::testing::ValuesIn(kDesigns),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace mlgo::testing
