#include <algorithm>

#include "base/arithmetic.hpp"
#include "kernels/dequant/dequant_kernel.hpp"
#include "kernels/hidden_ptx.hpp"

namespace mlgo::kernels {
namespace {

// The comments give the tile.
constexpr Designs kDequantWgmmaDesigns = {
    {Mode::Rapid, 256, 2, 0, {64, 1, 4}, 3, 1},   // 256x128
    {Mode::Rapid, 128, 2, 0, {64, 1, 4}, 3, 2},   // 128x128
    {Mode::Rapid, 64, 2, 0, {64, 1, 4}, 4, 2},    // 64x128
    {Mode::Normal, 128, 2, 0, {32, 1, 4}, 3, 2},  // 128x64
    {Mode::Normal, 64, 2, 0, {32, 1, 4}, 3, 4},   // 64x64
};

constexpr Range kTileRows{16, 256};

class DequantWgmmaKernel : public DequantKernel {
 public:
  DequantWgmmaKernel()
      : DequantKernel("dequant/dequant_wgmma.cl", "dequant_wgmma", /*crosses_tiles=*/true) {}

  void require(Requirements& rules, const Target& target) const override {
    DequantKernel::require(rules, target);
    rules.need(target.device.compute_capability == 90, "a Hopper GPU");
  }

  Fields fields(const types::Types& /*types*/) const override {
    Fields fields{
        kTileRows, {2, 4}, {kChunkK, kChunkK}, {Range{32, 128}, kOnlyOne, Range{4, 4}}, kAnyStages};
    fields.splits_k = fields.is_reshaped_only = true;
    return fields;
  }

  void constrain(Requirements& rules, const Choice& choice, const Tiling& tiling,
                 const Target& /*target*/) const override {
    limit_sums(rules, choice.config);
    rules.need(tiling.stages >= 2, "2 stages or more");
  }

  Choice fallback_of(Choice choice, const types::Types& /*types*/) const override {
    return {config_for(Packing::Lines, GemmType::ReshapedOnlyRhs, std::min(choice.config.m0, 32U),
                       4, kChunkK, 1, 1),
            {Kernel::DequantMma, {32, 1, 8}, {}, 1, 2, 0, true}};
  }

  Lws default_lws(const Config& /*config*/, std::uint32_t /*m*/) const override {
    return {64, 1, 4};
  }

  void plan(Tiling& tiling, const Choice& choice, const Target& /*target*/) const override {
    tiling.stages = choice.launch.stages != 0 ? choice.launch.stages : 3;
    tiling.pass_rows = tiling.rows;
    // Two mbarriers for each stage, and room to align.
    tiling.local_bytes = std::max(kLineBytes * tiling.stages * tiling.rows, output_bytes(tiling)) +
                         std::size_t{16} * tiling.stages + 1024;
  }

  // As in swizzle_lhs.cl, where a work-group takes four steps of eight rows.
  std::optional<Conversion> conversion(const Choice& choice, const types::Types& /*types*/,
                                       const Shape& shape) const override {
    const std::uint32_t rows = std::max(choice.config.m0, 1U);
    const std::uint64_t steps = ceil_div(shape.k, kStepK);
    const std::uint64_t tile = steps * kStepK * rows;
    return Conversion{tile * ceil_div(shape.m, rows), tile, 1,
                      ceil_div(steps, 4) * ceil_div(shape.m, 8)};
  }

  std::string generated_source() const override {
    std::string text;
    for (std::uint32_t m0 = kTileRows.step; m0 <= kTileRows.most; m0 += kTileRows.step) {
      text += wgmma_macros(m0, m0, WgmmaLhs::Registers);
    }
    return text;
  }
  Rewrite rewrite() const override { return reveal_ptx; }

  double products_per_clock(const types::Types& /*types*/) const override { return 1700; }

  void offer(const Candidates& candidates) const override {
    candidates.offer_designs(kDequantWgmmaDesigns, GemmType::Reshaped, true);
    if (candidates.tier != Mode::Normal) return;
    // The largest tile has so many sums that splitting the last wave often costs more than it
    // gains.
    Choice unsplit = candidates.choice(*kDequantWgmmaDesigns.begin(), GemmType::Reshaped, true);
    unsplit.launch.balance = false;
    candidates.offer(unsplit);
  }

  bool suits(const Choice& choice, const Shape& shape) const override {
    return shape.m > 8 && choice.config.m0 <= 4 * shape.m;
  }
};

}  // namespace

const Description& dequant_wgmma_description() {
  static const auto* const description = new DequantWgmmaKernel;
  return *description;
}

}  // namespace mlgo::kernels
