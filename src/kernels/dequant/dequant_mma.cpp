#include <algorithm>

#include "kernels/dequant/dequant_kernel.hpp"

namespace mlgo::kernels {
namespace {

// The comments give the tile.
constexpr Designs kDequantMmaDesigns = {
    {Mode::Rapid, 1, 2, 0, {8, 1, 32}, 2, 4},    // 1x16
    {Mode::Rapid, 1, 4, 0, {8, 1, 32}, 1, 4},    // 1x32
    {Mode::Rapid, 4, 4, 0, {8, 1, 32}, 1, 3},    // 4x32
    {Mode::Rapid, 8, 4, 0, {16, 1, 16}, 2, 2},   // 8x64
    {Mode::Rapid, 16, 4, 0, {32, 1, 16}, 2, 1},  // 16x128
    {Mode::Rapid, 32, 4, 0, {32, 1, 8}, 1, 2},   // 32x128
    {Mode::Rapid, 64, 4, 0, {64, 1, 4}, 1, 1},   // 64x256
};

class DequantMmaKernel : public DequantKernel {
 public:
  DequantMmaKernel()
      : DequantKernel("dequant/dequant_mma.cl", "dequant_mma", /*crosses_tiles=*/false) {}

  Fields fields(const types::Types& /*types*/) const override {
    Fields fields{
        {1, 64}, {2, 8}, {kChunkK, kChunkK}, {Range{8, 128}, kOnlyOne, Range{4, 128}}, {1, 4}};
    fields.splits_k = true;
    return fields;
  }

  void constrain(Requirements& rules, const Choice& choice, const Tiling& /*tiling*/,
                 const Target& /*target*/) const override {
    limit_sums(rules, choice.config);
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
    tiling.local_bytes =
        std::max(2 * kLineBytes * slices(tiling) * tiling.rows, output_bytes(tiling));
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
};

}  // namespace

const Description& dequant_mma_description() {
  static const auto* const description = new DequantMmaKernel;
  return *description;
}

}  // namespace mlgo::kernels
