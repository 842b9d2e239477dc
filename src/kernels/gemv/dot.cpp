#include "base/arithmetic.hpp"
#include "kernels/candidates.hpp"
#include "kernels/dot_product.hpp"
#include "kernels/gemv/local_memory.hpp"
#include "kernels/weight_planes.hpp"

namespace mlgo::kernels {
namespace {

// With more rows, a group has more columns and fewer slices, so that it shares more of A.
constexpr Designs kDotDesigns = {
    {Mode::Rapid, 1, 4, 0, {4, 1, 16}, 0, 8}, {Mode::Rapid, 4, 4, 0, {8, 1, 8}, 0, 8},
    {Mode::Rapid, 8, 4, 0, {32, 1, 2}, 0, 8}, {Mode::Normal, 2, 4, 0, {4, 1, 16}, 0, 8},
    {Mode::Normal, 8, 4, 0, {8, 1, 8}, 0, 8}, {Mode::Normal, 4, 4, 0, {64, 1, 1}, 0, 8},
};

/// A chunk's codes and its factors (see quantize_lhs.cl).
constexpr std::uint64_t kConvertedChunkBytes = kChunkK + 8;

Description::Facts dot_facts() {
  Description::Facts facts{"gemv/gemv.cl", "gemv", Packing::Panels, /*shares_local_memory=*/true};
  facts.rounds_operands = true;
  return facts;
}

class DotKernel : public Description {
 public:
  DotKernel() : Description(dot_facts()) {}

  void require(Requirements& rules, const Target& target) const override {
    rules.need(target.types.has_blocks(), "block-quantised weights");
  }

  Fields fields(const types::Types& /*types*/) const override {
    Fields fields{{1, 16}, {4, 8}, {kChunkK, kChunkK}, {kAnyLws, kOnlyOne, kAnyLws}};
    fields.splits_k = fields.is_reshaped_only = true;
    return fields;
  }

  Choice fallback_of(Choice choice, const types::Types& /*types*/) const override {
    const Config& config = choice.config;
    choice.config = config_for(Packing::Panels, GemmType::ReshapedOnlyRhs, config.m0, config.n0,
                               config.k0, config.m0, config.n0);
    choice.launch.kernel = Kernel::Gemv;
    return choice;
  }

  Lws default_lws(const Config& /*config*/, std::uint32_t /*m*/) const override {
    return {8, 1, 8};
  }

  void plan(Tiling& tiling, const Choice& choice, const Target& target) const override {
    tiling.plan_output(choice.config.m0, floats_for_slices(target.device));
  }

  std::optional<Conversion> conversion(const Choice& /*choice*/, const types::Types& /*types*/,
                                       const Shape& shape) const override {
    const std::uint64_t chunks = ceil_div(shape.k, kChunkK);
    // Rows start at whole vectors of four words.
    const std::uint64_t row =
        round_up(chunks * kConvertedChunkBytes, 16) / Conversion::kElementBytes;
    return Conversion{row * shape.m, row, 1, ceil_div(chunks * shape.m, Conversion::kWorkItems)};
  }

  void define(BuildOptions& options, const Choice& /*choice*/, const Tiling& /*tiling*/,
              const Target& target) const override {
    allow_dot_product(options, target.device);
  }

  void offer(const Candidates& candidates) const override {
    const Device& device = candidates.target.device;
    if (device.is_gpu && has_dot_product(device))
      candidates.offer_designs(kDotDesigns, GemmType::Reshaped, false);
  }

  bool suits(const Choice& choice, const Shape& shape) const override {
    return choice.config.m0 >= 4 || shape.m <= 8 * choice.config.m0;
  }
};

}  // namespace

const Description& dot_description() {
  static const auto* const description = new DotKernel;
  return *description;
}

}  // namespace mlgo::kernels
