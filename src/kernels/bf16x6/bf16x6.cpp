#include "kernels/candidates.hpp"
#include "kernels/hidden_ptx.hpp"

namespace mlgo::kernels {
namespace {

// The comments give the tile.
constexpr Designs kBf16x6Designs = {
    {Mode::Rapid, 2, 32, 0, {4, 64, 1}, 3, 1},   // 128x128
    {Mode::Rapid, 2, 32, 0, {4, 32, 1}, 3, 1},   // 64x128
    {Mode::Normal, 2, 16, 0, {4, 32, 1}, 4, 1},  // 64x64
    {Mode::Normal, 2, 16, 0, {4, 64, 1}, 4, 1},  // 128x64
};

constexpr Range kOwnColumns{16, 32};

class Bf16x6Kernel : public Description {
 public:
  Bf16x6Kernel()
      : Description({"bf16x6/bf16x6.cl", "bf16x6", Packing::Panels, /*shares_local_memory=*/true,
                     /*crosses_tiles=*/true, /*uses_tensor_cores=*/true,
                     /*rounds_operands=*/false, /*persistent_entry_point=*/"bf16x6"}) {}

  void require(Requirements& rules, const Target& target) const override {
    rules.need(target.types.may_emulate, "the type f32_emulated");
    rules.need(target.device.compute_capability == 90, "a Hopper GPU");
  }

  Fields fields(const types::Types& /*types*/) const override {
    Fields fields{
        {2, 2}, kOwnColumns, {32, 32}, {Range{4, 4}, Range{32, 64}, kOnlyOne}, kAnyStages};
    fields.splits_k = true;
    return fields;
  }

  void constrain(Requirements& rules, const Choice& choice, const Tiling& tiling,
                 const Target& /*target*/) const override {
    rules.need(tiling.stages >= 2, "2 stages or more");
    rules.at_most(choice.launch.resident, 1, "resident work-groups");
  }

  // It reads the same packed weights.
  Choice fallback_of(Choice choice, const types::Types& /*types*/) const override {
    const Config& old = choice.config;
    const Packing packing = old.transpose_rhs ? Packing::Lines : Packing::Panels;
    const Config config =
        config_for(packing, old.family, 8, 8, 16, old.m0 * old.v0, old.n0 * old.h0);
    return {config, {Kernel::Tiled, {16, 8, 1}, {}, 3, 3, 0, true, true}};
  }

  Lws default_lws(const Config& /*config*/, std::uint32_t /*m*/) const override {
    return {4, 64, 1};
  }

  // As in bf16x6.cl, where a warp's box has a line for every two of its lanes.
  void plan(Tiling& tiling, const Choice& choice, const Target& /*target*/) const override {
    tiling.stages = choice.launch.stages != 0 ? choice.launch.stages : 3;
    const std::size_t lines =
        std::size_t{2} * tiling.stages * tiling.columns + tiling.work_items() / 2;
    tiling.local_bytes = lines * kLineBytes + 16 * (tiling.stages + std::size_t{1});
  }

  std::string generated_source() const override {
    std::string text;
    for (std::uint32_t n0 = kOwnColumns.step; n0 <= kOwnColumns.most; n0 += kOwnColumns.step) {
      text += wgmma_macros(n0, 4 * n0, WgmmaLhs::Registers);
    }
    return text;
  }
  Rewrite rewrite() const override { return reveal_ptx; }

  // Roughly what an H100 reaches.
  double products_per_clock(const types::Types& /*types*/) const override { return 270; }

  void offer(const Candidates& candidates) const override {
    candidates.offer_designs(kBf16x6Designs, true);
  }

  bool suits(const Choice& choice, const Shape& shape) const override {
    return shape.m > 16 && Description::suits(choice, shape);
  }
};

}  // namespace

const Description& bf16x6_description() {
  static const auto* const description = new Bf16x6Kernel;
  return *description;
}

}  // namespace mlgo::kernels
