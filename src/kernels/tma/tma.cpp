#include <algorithm>

#include "kernels/tensor_core/wgmma.hpp"

namespace mlgo::kernels {
namespace {

// The comments give the tile.
constexpr Designs kTmaDesigns = {
    {Mode::Rapid, 2, 64, 0, {4, 64, 1}, 4, 1},   // 128x256
    {Mode::Rapid, 2, 32, 0, {4, 64, 1}, 6, 1},   // 128x128
    {Mode::Normal, 2, 48, 0, {4, 64, 1}, 4, 1},  // 128x192
    {Mode::Normal, 4, 32, 0, {4, 64, 1}, 4, 1},  // 256x128
    {Mode::Normal, 2, 16, 0, {4, 64, 1}, 8, 1},  // 128x64
    {Mode::Normal, 2, 64, 0, {4, 32, 1}, 4, 1},  // 64x256
    {Mode::Normal, 2, 32, 0, {4, 32, 1}, 8, 1},  // 64x128
};

class TmaKernel : public WgmmaKernel {
 public:
  TmaKernel() : WgmmaKernel("tma/tma.cl", "tma") {}

  void require(Requirements& rules, const Target& target) const override {
    WgmmaKernel::require(rules, target);
    rules.need(!target.types.b_is_narrower(), "an A of the same size as B's elements");
  }

  void constrain(Requirements& rules, const Choice& choice, const Tiling& tiling,
                 const Target& target) const override {
    WgmmaKernel::constrain(rules, choice, tiling, target);
    rules.at_most(tiling.columns, 256, "columns in a tile");  // The most lines in one copy.
    rules.at_most(choice.launch.resident, 1, "resident work-groups");
  }

  // Earlier assemblers read a tensor map's strides in other units.
  std::uint32_t least_nvidia_driver() const override { return 555; }

  Choice fallback_of(Choice choice, const types::Types& /*types*/) const override {
    choice.launch.kernel = Kernel::Wgmma;
    return choice;
  }

  void plan(Tiling& tiling, const Choice& choice, const Target& target) const override {
    WgmmaKernel::plan(tiling, choice, target);
    // As in tma.cl, where a warp's two boxes have a line for each of its lanes.
    const std::size_t lines =
        std::size_t{tiling.stages} * (tiling.rows + tiling.columns) + tiling.work_items();
    tiling.local_bytes = std::max<std::size_t>(
        tiling.local_bytes, lines * kLineBytes + 16 * (tiling.stages + std::size_t{1}));
  }

  void offer(const Candidates& candidates) const override { offer_with(kTmaDesigns, candidates); }

  // A few rows leave it nothing to overlap.
  bool suits(const Choice& choice, const Shape& shape) const override {
    return shape.m > 16 && WgmmaKernel::suits(choice, shape);
  }
};

}  // namespace

const Description& tma_description() {
  static const auto* const description = new TmaKernel;
  return *description;
}

}  // namespace mlgo::kernels
