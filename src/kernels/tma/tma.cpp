#include <algorithm>

#include "kernels/tensor_core/wgmma.hpp"

namespace mlgo::kernels {
namespace {

// The comments give the widest tile.
constexpr Designs kTmaDesigns = {
    {Mode::Rapid, 2, 64, 0, {4, 64, 1}, 4, 1},    // 128x256
    {Mode::Rapid, 4, 32, 0, {4, 32, 1}, 6, 2},    // 128x128
    {Mode::Rapid, 2, 64, 0, {4, 32, 1}, 4, 2},    // 64x256
    {Mode::Normal, 2, 32, 0, {4, 64, 1}, 6, 1},   // 128x128
    {Mode::Normal, 2, 48, 0, {4, 32, 1}, 6, 2},   // 64x192
    {Mode::Normal, 4, 32, 0, {4, 64, 1}, 4, 1},   // 256x128
    {Mode::Normal, 2, 16, 0, {4, 32, 1}, 12, 1},  // 64x64
};

/// The sets of work-items that take tiles in turn.
std::uint32_t crews_of(const Choice& choice) { return std::max(choice.launch.resident, 1U); }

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
    rules.at_most(choice.launch.split_k, 0xffff, "parts of K");  // As split_tiles.cl can count.
    rules.need(tiling.lws[0] == 4, "an lws of 4 along N");
    rules.at_most(std::uint64_t{crews_of(choice)} * tiling.work_items(), 256,
                  "work-items that multiply, in all resident groups");
  }

  // Earlier assemblers read a tensor map's strides in other units.
  std::uint32_t least_nvidia_driver() const override { return 555; }

  Choice fallback_of(Choice choice, const types::Types& /*types*/) const override {
    choice.launch.kernel = Kernel::Wgmma;
    choice.launch.resident = std::min(choice.launch.resident, 1U);
    return choice;
  }

  void plan(Tiling& tiling, const Choice& choice, const Target& target) const override {
    WgmmaKernel::plan(tiling, choice, target);
    constexpr std::size_t kOriginsAndBarriers = 12 * 32;
    // As in tma.cl, where a warp's two boxes have a line for each of its lanes.
    const std::size_t lines = std::size_t{tiling.stages} * (tiling.rows + tiling.columns) +
                              std::size_t{crews_of(choice)} * tiling.work_items();
    tiling.local_bytes =
        std::max<std::size_t>(tiling.local_bytes, lines * kLineBytes + kOriginsAndBarriers);
  }

  void define(BuildOptions& options, const Choice& choice, const Tiling& tiling,
              const Target& target) const override {
    WgmmaKernel::define(options, choice, tiling, target);
    options.define("CREWS", crews_of(choice));
  }

  void offer(const Candidates& candidates) const override { offer_with(kTmaDesigns, candidates); }

  // Its tiles narrow to any N.
  bool suits(const Choice& choice, const Shape& shape) const override {
    return choice.config.m0 * choice.launch.lws[1] <= std::max(4 * shape.m, 64U);
  }
};

}  // namespace

const Description& tma_description() {
  static const auto* const description = new TmaKernel;
  return *description;
}

}  // namespace mlgo::kernels
