#include <algorithm>

#include "kernels/candidates.hpp"

namespace mlgo::kernels {
namespace {

// The comments give the tile.
constexpr Designs kTiledDesigns = {
    {Mode::Rapid, 8, 4, 16, {16, 4, 2}, 3, 4},     // 32x64
    {Mode::Rapid, 8, 16, 8, {16, 16, 1}, 4, 1},    // 128x256
    {Mode::Rapid, 8, 8, 16, {16, 8, 1}, 4, 3},     // 64x128
    {Mode::Rapid, 4, 4, 16, {8, 8, 2}, 4, 4},      // 32x32
    {Mode::Rapid, 8, 4, 16, {16, 2, 4}, 3, 3},     // 16x64
    {Mode::Rapid, 8, 4, 8, {32, 1, 4}, 4, 3},      // 8x128
    {Mode::Rapid, 8, 8, 8, {16, 8, 1}, 3, 4},      // 64x128
    {Mode::Rapid, 8, 8, 16, {16, 8, 2}, 3, 1},     // 64x128
    {Mode::Rapid, 8, 4, 8, {8, 8, 4}, 4, 2},       // 64x32
    {Mode::Rapid, 4, 4, 16, {2, 16, 4}, 3, 3},     // 64x8
    {Mode::Normal, 8, 8, 16, {16, 8, 1}, 3, 3},    // 64x128
    {Mode::Normal, 8, 16, 16, {16, 16, 1}, 3, 1},  // 128x256
    {Mode::Normal, 8, 16, 16, {8, 16, 1}, 3, 2},   // 128x128
    {Mode::Normal, 8, 8, 32, {16, 16, 1}, 3, 1},   // 128x128
    {Mode::Normal, 8, 16, 8, {16, 8, 1}, 4, 2},    // 64x256
    {Mode::Normal, 8, 8, 16, {32, 4, 1}, 3, 3},    // 32x256
    {Mode::Normal, 8, 8, 16, {8, 16, 1}, 3, 3},    // 128x64
    {Mode::Normal, 12, 8, 16, {16, 8, 1}, 3, 2},   // 96x128
    {Mode::Normal, 8, 8, 16, {8, 8, 2}, 3, 3},     // 64x64
    {Mode::Normal, 8, 8, 8, {8, 8, 4}, 3, 1},      // 64x64
    {Mode::Normal, 8, 4, 16, {16, 8, 1}, 3, 4},    // 64x64
    {Mode::Normal, 8, 4, 16, {16, 8, 2}, 3, 2},    // 64x64
    {Mode::Normal, 12, 8, 8, {16, 4, 2}, 3, 2},    // 48x128
    {Mode::Normal, 8, 4, 16, {32, 5, 1}, 3, 3},    // 40x128
    {Mode::Normal, 8, 8, 16, {16, 4, 2}, 3, 2},    // 32x128
    {Mode::Normal, 8, 4, 8, {8, 4, 8}, 3, 2},      // 32x32
    {Mode::Normal, 4, 4, 32, {8, 8, 1}, 3, 8},     // 32x32
    {Mode::Normal, 8, 4, 16, {8, 16, 1}, 3, 4},    // 128x32
    {Mode::Normal, 8, 8, 16, {4, 16, 2}, 3, 3},    // 128x32
    {Mode::Normal, 8, 4, 16, {4, 16, 2}, 3, 3},    // 128x16
    {Mode::Normal, 8, 4, 16, {12, 8, 2}, 3, 2},    // 64x48
    {Mode::Normal, 8, 8, 16, {12, 16, 1}, 3, 2},   // 128x96
    {Mode::Normal, 12, 4, 16, {16, 2, 4}, 3, 2},   // 24x64
    {Mode::Normal, 8, 8, 8, {16, 2, 4}, 4, 2},     // 16x128
    {Mode::Normal, 16, 4, 8, {32, 1, 4}, 4, 2},    // 16x128
    {Mode::Normal, 8, 8, 8, {16, 1, 8}, 3, 2},     // 8x128
    {Mode::Normal, 4, 4, 16, {8, 4, 4}, 3, 4},     // 16x32
    {Mode::Normal, 4, 4, 8, {4, 4, 16}, 3, 2},     // 16x16
    {Mode::Normal, 4, 4, 16, {4, 16, 2}, 4, 4},    // 64x16
    {Mode::Normal, 4, 4, 16, {1, 16, 8}, 3, 2},    // 64x4
};

// Within 64 work-items and 16 KB, which any GPU has. The default trees are made of these.
constexpr Designs kBaselineTiledDesigns = {
    {Mode::Rapid, 4, 4, 8, {8, 4, 2}, 0, 8},    // 16x32
    {Mode::Normal, 4, 4, 16, {8, 8, 1}, 0, 8},  // 32x32
    {Mode::Normal, 4, 4, 8, {2, 8, 4}, 0, 8},   // 32x8
};

// The largest of them. Bytes also keep sums of their lines, and would spill on AMD's GPUs.
constexpr Design kBaselineFloatTile{Mode::Normal, 8, 8, 8, {8, 8, 1}, 0, 6};  // 64x64
constexpr Design kBaselineByteTile{Mode::Normal, 8, 4, 8, {8, 8, 1}, 0, 6};   // 64x32

void offer_baseline(const Candidates& candidates) {
  candidates.offer_designs(kBaselineTiledDesigns, false);
  candidates.offer_designs(
      {candidates.target.types.is_integer() ? kBaselineByteTile : kBaselineFloatTile}, false);
}

// With both operands packed, the largest F32 products have the cheapest main loop.
constexpr Design kPackedTile{Mode::Rapid, 8, 8, 16, {16, 16, 1}, 3, 2};

class TiledKernel : public Description {
 public:
  TiledKernel()
      : Description({"tiled/tiled.cl", "tiled", Packing::Panels, /*shares_local_memory=*/true,
                     /*crosses_tiles=*/true}) {}

  Fields fields(const types::Types& /*types*/) const override {
    Fields fields{{4, 16}, {4, 16}, {4, 64}, {kAnyLws, kAnyLws, kAnyLws}, kAnyStages};
    fields.splits_k = fields.has_async = true;
    return fields;
  }

  void constrain(Requirements& rules, const Choice& choice, const Tiling& tiling,
                 const Target& target) const override {
    rules.need(!target.types.has_blocks() || tiling.depth % 8 == 0,
               "k0 times the lws along K to be a multiple of 8 for block-quantised weights");
    rules.need(choice.launch.async ? tiling.stages >= 2 : tiling.stages == 2,
               "2 stages, or more with async=1");
  }

  // cp.async cannot widen an element.
  bool copies_asynchronously(const types::Types& types) const override {
    return types.a->bytes == types::kSumBytes && types.b->bytes == types::kSumBytes;
  }

  Lws default_lws(const Config& /*config*/, std::uint32_t /*m*/) const override {
    return {8, 8, 1};
  }

  void plan(Tiling& tiling, const Choice& choice, const Target& /*target*/) const override {
    const Launch& launch = choice.launch;
    tiling.stages = launch.stages != 0 ? launch.stages : launch.async ? 3 : 2;
    const std::size_t width = std::size_t{tiling.rows} + tiling.columns;
    const std::size_t bare = tiling.stages * width * tiling.depth;
    const std::size_t padding = tiling.stages * std::max(width, std::size_t{8} * tiling.depth);
    tiling.plan_output(choice.config.m0, bare);
    tiling.local_bytes = std::max(tiling.local_bytes, (bare + padding) * types::kSumBytes);
  }

  // Plain OpenCL C gets only the 48 KB that the driver reports, so a large tile takes shorter
  // steps.
  Choice fallback_of(Choice choice, const types::Types& types) const override {
    constexpr std::uint64_t kFloatsInAStep = 5 << 10;
    Config& config = choice.config;
    const Lws& lws = choice.launch.lws;
    const std::uint64_t width =
        std::uint64_t{config.m0} * lws[1] + std::uint64_t{config.n0} * lws[0];
    if (width * config.k0 * std::max(lws[2], 1U) > kFloatsInAStep && config.k0 % 8 == 0)
      config.k0 /= 2;
    return Description::fallback_of(choice, types);
  }

  void offer(const Candidates& candidates) const override {
    const Device& device = candidates.target.device;
    if (!device.is_gpu) return;
    // Without real local memory its copies gain nothing, and on Intel's GPUs it spills.
    if (!device.has_local_memory || device.has("cl_intel_subgroups")) {
      if (candidates.tier == Mode::Exhaustive) offer_baseline(candidates);
      return;
    }
    if (!candidates.has_tensor_cores) {
      candidates.offer_designs(kTiledDesigns, candidates.has_ptx);
      if (candidates.tier == kPackedTile.tier) {
        candidates.offer(candidates.choice(kPackedTile, GemmType::Reshaped, candidates.has_ptx));
      }
    }
    offer_baseline(candidates);
  }
};

}  // namespace

const Description& tiled_description() {
  static const auto* const description = new TiledKernel;
  return *description;
}

}  // namespace mlgo::kernels
