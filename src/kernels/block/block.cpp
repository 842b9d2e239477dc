#include "base/arithmetic.hpp"
#include "kernels/block/arithmetic.hpp"
#include "kernels/candidates.hpp"

namespace mlgo::kernels {
namespace {

/// Arm Compute Library's own ways to pack, which suit mobile GPUs.
void offer_packings(const Candidates& candidates, GemmType family, std::uint32_t m0,
                    std::uint32_t k0) {
  for (const bool transposes : {true, false}) {
    for (const bool image : {false, true}) {
      Config config{family, m0, 4, k0, 1, 4, false, true, transposes, image};
      if (family == GemmType::Reshaped) config.v0 = 2;
      candidates.offer({config, {}});
    }
  }
}

class BlockKernel : public Description {
 public:
  BlockKernel() : Description({"block/block.cl", "block", Packing::Any}) {}

  Fields fields(const types::Types& /*types*/) const override {
    return {{1, 16}, {1, 32}, {1, 16}, {kAnyLws, kAnyLws, kOnlyOne}};
  }

  Lws default_lws(const Config& config, std::uint32_t m) const override {
    // Only two sizes, because PoCL compiles again for each.
    return ceil_div(m, config.m0) < 4 ? Lws{32, 1, 1} : Lws{16, 4, 1};
  }

  void define(BuildOptions& options, const Choice& /*choice*/, const Tiling& /*tiling*/,
              const Target& target) const override {
    define_arithmetic(options, target);
  }

  void offer(const Candidates& candidates) const override {
    const auto offer = [&](GemmType family, std::uint32_t m0, std::uint32_t n0, std::uint32_t k0) {
      candidates.offer({candidates.config(family, m0, n0, k0), {}});
    };
    // Where the tuned kernels are known to win, blocks are kept for the longer modes.
    const bool may_win =
        candidates.target.device.is_gpu && candidates.target.device.compute_capability == 0;
    if (candidates.tier == (may_win ? Mode::Rapid : Mode::Normal)) {
      offer(candidates.likeliest_family(), 4, 4, 4);
      if (candidates.target.device.is_gpu) offer(candidates.likeliest_family(), 1, 4, 8);
    }
    // The rest are ways to pack B, and block-quantised weights have only one.
    if (candidates.target.types.has_blocks()) return;
    if (candidates.tier == (may_win ? Mode::Normal : Mode::Exhaustive)) {
      for (const GemmType family :
           {GemmType::Native, GemmType::ReshapedOnlyRhs, GemmType::Reshaped}) {
        offer(family, 4, 4, 4);
        offer(family, 8, 4, 4);
        offer(family, 4, 8, 4);
        if (family != GemmType::Native) offer_packings(candidates, family, 4, 4);
      }
    }
    if (candidates.tier == Mode::Exhaustive && may_win) {
      for (const std::uint32_t m0 : {1U, 2U, 5U, 8U}) {
        for (const std::uint32_t k0 : {4U, 8U, 16U}) {
          offer(GemmType::Native, m0, 4, k0);
          offer_packings(candidates, GemmType::ReshapedOnlyRhs, m0, k0);
          if (m0 == 2 || m0 == 8) offer_packings(candidates, GemmType::Reshaped, m0, k0);
        }
      }
    }
  }

  bool suits(const Choice& /*choice*/, const Shape& /*shape*/) const override { return true; }
};

}  // namespace

const Description& block_description() {
  static const auto* const description = new BlockKernel;
  return *description;
}

}  // namespace mlgo::kernels
