#include "kernels/candidates.hpp"
#include "kernels/dot_product.hpp"
#include "kernels/gemv/local_memory.hpp"
#include "kernels/weight_planes.hpp"

namespace mlgo::kernels {
namespace {

constexpr Designs kGemvDesigns = {
    {Mode::Rapid, 1, 4, 16, {16, 1, 16}, 0, 2}, {Mode::Rapid, 4, 4, 8, {8, 1, 32}, 0, 2},
    {Mode::Rapid, 1, 4, 8, {4, 1, 64}, 0, 3},   {Mode::Normal, 1, 4, 8, {8, 1, 32}, 0, 3},
    {Mode::Normal, 2, 4, 8, {8, 1, 32}, 0, 3},  {Mode::Normal, 4, 4, 8, {16, 1, 16}, 0, 2},
    {Mode::Normal, 8, 4, 8, {8, 1, 32}, 0, 2},  {Mode::Normal, 4, 4, 8, {1, 1, 64}, 0, 8},
    {Mode::Normal, 8, 4, 4, {1, 1, 128}, 0, 4}, {Mode::Normal, 1, 4, 16, {2, 1, 64}, 0, 4},
    {Mode::Normal, 1, 4, 8, {2, 1, 128}, 0, 3}, {Mode::Normal, 4, 4, 8, {2, 1, 128}, 0, 2},
};

// Within 64 work-items and 16 KB, which any GPU has. The default trees are made of these.
constexpr Designs kBaselineGemvDesigns = {
    {Mode::Normal, 1, 4, 16, {8, 1, 8}, 0, 8},
    {Mode::Normal, 4, 4, 8, {8, 1, 8}, 0, 8},
};

// Bytes that lie along N need wider tiles to read whole lines of the cache.
constexpr Designs kByteGemvDesigns = {
    {Mode::Rapid, 8, 4, 32, {16, 1, 16}, 0, 2},
    {Mode::Normal, 4, 8, 16, {16, 1, 16}, 0, 2},
    {Mode::Normal, 4, 4, 32, {16, 1, 16}, 0, 3},
    {Mode::Normal, 1, 4, 32, {32, 1, 8}, 0, 4},
};

// For block-quantised weights, whose panels are 16 columns wide. The first two fit any GPU.
constexpr Designs kQuantizedGemvDesigns = {
    {Mode::Rapid, 1, 4, 0, {4, 1, 16}, 0, 8},  {Mode::Rapid, 4, 4, 0, {4, 1, 16}, 0, 6},
    {Mode::Rapid, 1, 4, 0, {4, 1, 64}, 0, 2},  {Mode::Normal, 2, 4, 0, {4, 1, 32}, 0, 4},
    {Mode::Normal, 1, 4, 0, {4, 1, 32}, 0, 4}, {Mode::Normal, 8, 4, 0, {4, 1, 32}, 0, 2},
};

// For weights that lie along K, as the tensor cores keep them.
constexpr Designs kLineGemvDesigns = {
    {Mode::Rapid, 1, 4, 16, {1, 1, 128}, 0, 8}, {Mode::Rapid, 1, 4, 16, {4, 1, 32}, 0, 8},
    {Mode::Rapid, 4, 4, 8, {2, 1, 64}, 0, 4},   {Mode::Normal, 1, 4, 8, {1, 1, 256}, 0, 4},
    {Mode::Normal, 1, 4, 32, {2, 1, 32}, 0, 8}, {Mode::Normal, 2, 4, 16, {2, 1, 64}, 0, 4},
    {Mode::Normal, 8, 4, 8, {2, 1, 64}, 0, 4},
};

void offer_on_lines(const Candidates& candidates) {
  for (const Design& design : kLineGemvDesigns) {
    Choice choice = candidates.choice(design, candidates.likeliest_family(), true);
    choice.config =
        config_for(Packing::Lines, choice.config.family, design.m0, design.n0, design.k0, 1, 1);
    if (design.tier == candidates.tier) candidates.offer(choice);
  }
}

class GemvKernel : public Description {
 public:
  GemvKernel()
      : Description({"gemv/gemv.cl", "gemv", Packing::Panels, /*shares_local_memory=*/true}) {}

  Fields fields(const types::Types& types) const override {
    Fields fields{
        {1, 16}, {4, 16}, {types.has_blocks() ? kChunkK : 4, 32}, {kAnyLws, kOnlyOne, kAnyLws}};
    fields.splits_k = fields.has_async = true;
    return fields;
  }

  Lws default_lws(const Config& /*config*/, std::uint32_t /*m*/) const override {
    return {8, 1, 8};
  }

  void plan(Tiling& tiling, const Choice& choice, const Target& target) const override {
    tiling.plan_output(choice.config.m0, floats_for_slices(target.device));
  }

  void define(BuildOptions& options, const Choice& choice, const Tiling& /*tiling*/,
              const Target& target) const override {
    // Inline PTX has a dot product of its own.
    if (target.types.is_integer() && !choice.launch.async)
      allow_dot_product(options, target.device);
  }

  void offer(const Candidates& candidates) const override {
    if (!candidates.target.device.is_gpu) return;
    const types::Types& types = candidates.target.types;
    if (types.has_blocks()) return candidates.offer_designs(kQuantizedGemvDesigns, false);
    // For a row or two it can beat the tensor cores, on their own packed weights.
    if (candidates.has_tensor_cores &&
        (types.b_is_narrower() || candidates.rhs == RhsUse::Constant))
      offer_on_lines(candidates);
    // Its panels could not share the tensor cores' packed weights.
    if (!candidates.has_tensor_cores || candidates.rhs == RhsUse::Changing) {
      candidates.offer_designs(kGemvDesigns, candidates.has_ptx);
    }
    if (types.is_integer() && candidates.has_ptx && candidates.rhs == RhsUse::Changing) {
      candidates.offer_designs(kByteGemvDesigns, true);
    }
    candidates.offer_designs(kBaselineGemvDesigns, false);
  }

  bool suits(const Choice& choice, const Shape& shape) const override {
    return shape.m <= 8 * choice.config.m0 || shape.n <= 8;
  }
};

}  // namespace

const Description& gemv_description() {
  static const auto* const description = new GemvKernel;
  return *description;
}

}  // namespace mlgo::kernels
