#include "kernels/tensor_core/wgmma.hpp"

namespace mlgo::kernels {
namespace {

// The comments give the tile.
constexpr Designs kWgmmaDesigns = {
    {Mode::Rapid, 2, 16, 0, {4, 32, 1}, 6, 2},   // 64x64
    {Mode::Rapid, 2, 64, 0, {4, 64, 1}, 4, 1},   // 128x256
    {Mode::Rapid, 2, 32, 0, {4, 64, 1}, 3, 2},   // 128x128
    {Mode::Rapid, 2, 32, 0, {4, 64, 1}, 6, 1},   // 128x128
    {Mode::Rapid, 2, 16, 0, {4, 64, 1}, 4, 2},   // 128x64
    {Mode::Normal, 2, 48, 0, {4, 64, 1}, 4, 1},  // 128x192
    {Mode::Normal, 2, 16, 0, {4, 64, 1}, 8, 1},  // 128x64
    {Mode::Normal, 2, 64, 0, {4, 32, 1}, 4, 1},  // 64x256
    {Mode::Normal, 2, 32, 0, {4, 32, 1}, 4, 2},  // 64x128
    {Mode::Normal, 2, 16, 0, {8, 32, 1}, 8, 1},  // 64x128
    {Mode::Normal, 2, 16, 0, {4, 32, 1}, 4, 3},  // 64x64
    {Mode::Normal, 2, 16, 0, {4, 32, 1}, 3, 4},  // 64x64
};

}  // namespace

void WgmmaKernel::require(Requirements& rules, const Target& target) const {
  TensorKernel::require(rules, target);
  rules.need(target.device.compute_capability == 90, "a Hopper GPU");
}

Choice WgmmaKernel::fallback_of(Choice choice, const types::Types& /*types*/) const {
  choice.config.m0 = 4;
  choice.config.n0 = 16;
  choice.launch = {Kernel::Mma, {8, 16, 1}, {}, 3, 2, 0, true};
  return choice;
}

std::string WgmmaKernel::generated_source() const {
  std::string text;
  std::string each = "#define FOR_EACH_WIDTH(macro, width, sums, a, b)";
  for (std::uint32_t columns = 16; columns <= 256; columns += 16) {
    text += wgmma_macros(columns, columns, WgmmaLhs::LocalMemory);
    each += " macro(" + std::to_string(columns) + ", width, sums, a, b)";
  }
  return text + each + "\n";
}

void WgmmaKernel::offer(const Candidates& candidates) const {
  offer_with(kWgmmaDesigns, candidates);
}

const Description& wgmma_description() {
  static const auto* const description = new WgmmaKernel;
  return *description;
}

}  // namespace mlgo::kernels
