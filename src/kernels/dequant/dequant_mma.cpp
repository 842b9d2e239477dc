#include <algorithm>

#include "kernels/dequant/dequant_kernel.hpp"

namespace mlgo::kernels {
namespace {

// The comments give the tile.
constexpr Designs kDequantMmaDesigns = {
    {Mode::Rapid, 1, 8, 0, {8, 1, 32}, 1, 2},     // 1x64
    {Mode::Rapid, 1, 4, 0, {8, 1, 32}, 1, 4},     // 1x32
    {Mode::Rapid, 1, 2, 0, {8, 1, 64}, 1, 2},     // 1x16
    {Mode::Rapid, 4, 4, 0, {8, 1, 32}, 2, 2},     // 4x32
    {Mode::Rapid, 8, 4, 0, {16, 1, 16}, 2, 2},    // 8x64
    {Mode::Rapid, 16, 4, 0, {32, 1, 16}, 2, 1},   // 16x128
    {Mode::Rapid, 32, 4, 0, {32, 1, 8}, 1, 2},    // 32x128
    {Mode::Rapid, 64, 4, 0, {64, 1, 4}, 1, 1},    // 64x256
    {Mode::Normal, 1, 8, 0, {8, 1, 16}, 1, 4},    // 1x64
    {Mode::Normal, 1, 4, 0, {8, 1, 32}, 2, 3},    // 1x32
    {Mode::Normal, 1, 4, 0, {8, 1, 64}, 1, 2},    // 1x32
    {Mode::Normal, 1, 2, 0, {8, 1, 32}, 2, 4},    // 1x16
    {Mode::Normal, 1, 2, 0, {8, 1, 64}, 2, 2},    // 1x16
    {Mode::Normal, 2, 8, 0, {8, 1, 32}, 1, 2},    // 2x64
    {Mode::Normal, 4, 4, 0, {8, 1, 32}, 1, 3},    // 4x32
    {Mode::Normal, 4, 2, 0, {8, 1, 64}, 1, 2},    // 4x16
    {Mode::Normal, 8, 4, 0, {8, 1, 64}, 1, 1},    // 8x32
    {Mode::Normal, 8, 4, 0, {8, 1, 64}, 2, 1},    // 8x32
    {Mode::Normal, 8, 4, 0, {32, 1, 8}, 1, 3},    // 8x128
    {Mode::Normal, 8, 4, 0, {32, 1, 16}, 2, 1},   // 8x128
    {Mode::Normal, 16, 4, 0, {32, 1, 8}, 1, 2},   // 16x128
    {Mode::Normal, 16, 4, 0, {32, 1, 8}, 2, 2},   // 16x128
    {Mode::Normal, 16, 4, 0, {16, 1, 16}, 1, 2},  // 16x64
    {Mode::Normal, 16, 4, 0, {64, 1, 4}, 2, 2},   // 16x256
    {Mode::Normal, 16, 2, 0, {64, 1, 16}, 2, 1},  // 16x128
    {Mode::Normal, 16, 2, 0, {56, 1, 16}, 2, 1},  // 16x112
    {Mode::Normal, 32, 4, 0, {32, 1, 16}, 1, 1},  // 32x128
    {Mode::Normal, 32, 2, 0, {32, 1, 8}, 1, 2},   // 32x64
    {Mode::Normal, 32, 2, 0, {64, 1, 8}, 2, 1},   // 32x128
};

class DequantMmaKernel : public DequantKernel {
 public:
  DequantMmaKernel()
      : DequantKernel("dequant/dequant_mma.cl", "dequant_mma", /*crosses_tiles=*/false) {}

  Fields fields(const types::Types& /*types*/) const override {
    Fields fields{
        {1, 64}, {2, 8}, {kChunkK, kChunkK}, {Range{8, 128}, kOnlyOne, Range{4, 128}}, {1, 2}};
    fields.splits_k = true;
    return fields;
  }

  void constrain(Requirements& rules, const Choice& choice, const Tiling& tiling,
                 const Target& /*target*/) const override {
    limit_sums(rules, choice.config);
    if (!is_in_integers(tiling) && warps_across(tiling) > 1) {
      rules.at_most(slices(tiling), 15, "slices, since each has a barrier");
    }
  }

  Choice fallback_of(Choice choice, const types::Types& /*types*/) const override {
    const GemmType family = GemmType::ReshapedOnlyRhs;
    if (choice.config.m0 <= 8) {
      return {config_for(Packing::Panels, family, choice.config.m0, 4, kChunkK, 1, 32),
              {Kernel::Gemv, {4, 1, 32}}};
    }
    return {config_for(Packing::Panels, family, 4, 4, kChunkK, 1, 32), {Kernel::Tiled, {16, 8, 1}}};
  }

  Lws default_lws(const Config& config, std::uint32_t /*m*/) const override {
    return config.m0 <= 4 ? Lws{8, 1, 32} : Lws{32, 1, 4};
  }

  void plan(Tiling& tiling, const Choice& choice, const Target& /*target*/) const override {
    tiling.stages = choice.launch.stages != 0 ? choice.launch.stages : 1;
    tiling.pass_rows = tiling.rows;
    const std::size_t lines = std::size_t{slices(tiling)} * tiling.rows;
    tiling.local_bytes =
        is_in_integers(tiling)
            ? lines * warps_across(tiling) * (kLineBytes + kChunkK) + output_bytes(tiling)
            : std::max(2 * lines * kLineBytes, output_bytes(tiling));
  }

  double products_per_clock(const types::Types& /*types*/) const override { return 800; }

  void offer(const Candidates& candidates) const override {
    candidates.offer_designs(kDequantMmaDesigns, true);
  }

  // Each further tile of rows reads the weights again, and each idle row costs products.
  bool suits(const Choice& choice, const Shape& shape) const override {
    const std::uint32_t rows = choice.config.m0;
    return (shape.m <= 8 * rows || rows >= 32) && rows <= 4 * shape.m;
  }

 private:
  static bool is_in_integers(const Tiling& tiling) { return tiling.rows <= 2; }
  static std::uint32_t warps_across(const Tiling& tiling) { return tiling.lws[0] / 8; }
};

}  // namespace

const Description& dequant_mma_description() {
  static const auto* const description = new DequantMmaKernel;
  return *description;
}

}  // namespace mlgo::kernels
