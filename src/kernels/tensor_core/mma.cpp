#include "kernels/tensor_core/tensor_kernel.hpp"

namespace mlgo::kernels {
namespace {

// The comments give the tile.
constexpr Designs kMmaDesigns = {
    {Mode::Rapid, 2, 4, 0, {16, 8, 1}, 6, 3},    // 16x64
    {Mode::Rapid, 2, 4, 0, {4, 32, 1}, 6, 3},    // 64x16
    {Mode::Rapid, 4, 8, 0, {8, 16, 1}, 2, 4},    // 64x64
    {Mode::Rapid, 8, 16, 0, {8, 16, 1}, 2, 2},   // 128x128
    {Mode::Normal, 8, 8, 0, {8, 16, 1}, 3, 2},   // 128x64
    {Mode::Normal, 8, 8, 0, {16, 8, 1}, 3, 2},   // 64x128
    {Mode::Normal, 2, 4, 0, {16, 16, 1}, 6, 2},  // 32x64
    {Mode::Normal, 2, 4, 0, {8, 16, 1}, 8, 3},   // 32x32
    {Mode::Normal, 2, 8, 0, {16, 8, 1}, 3, 3},   // 16x128
    {Mode::Normal, 2, 4, 0, {16, 8, 1}, 4, 4},   // 16x64
    {Mode::Normal, 2, 4, 0, {16, 8, 1}, 3, 4},   // 16x64, within 48 KB
    {Mode::Normal, 2, 4, 0, {8, 8, 1}, 7, 4},    // 16x32
    {Mode::Normal, 2, 4, 0, {4, 16, 1}, 7, 4},   // 32x16
};

class MmaKernel : public TensorKernel {
 public:
  MmaKernel() : TensorKernel(2) {}

  Fields fields(const types::Types& types) const override {
    return fields_with({2, 16}, {4, 32}, 8, types);
  }

  Choice fallback_of(Choice choice, const types::Types& /*types*/) const override {
    const std::uint32_t rows = choice.config.m0 * choice.launch.lws[1] >= 64 ? 8 : 4;
    return {{GemmType::Native, rows, 4, 16}, {Kernel::Tiled, {16, rows, 1}, {}, 0, 4, 0, true}};
  }

  Lws default_lws(const Config& /*config*/, std::uint32_t /*m*/) const override {
    return {8, 16, 1};
  }

  void define(BuildOptions& options, const Choice& /*choice*/, const Tiling& /*tiling*/,
              const Target& /*target*/) const override {
    options.define("WGMMA", 0);
  }

  // Roughly what an H100 reaches.
  double products_per_clock(const types::Types& types) const override {
    return 2200.0 / types.b->bytes;
  }

  void offer(const Candidates& candidates) const override { offer_with(kMmaDesigns, candidates); }
};

}  // namespace

const Description& mma_description() {
  static const auto* const description = new MmaKernel;
  return *description;
}

}  // namespace mlgo::kernels
