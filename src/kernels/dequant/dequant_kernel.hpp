#pragma once

#include "kernels/candidates.hpp"
#include "kernels/weight_planes.hpp"

namespace mlgo::kernels {

/// What the kernels of steps.cl share. A tile has `m0` rows, and a warp is 8 work-items along N
/// by 4 along K.
class DequantKernel : public Description {
 public:
  DequantKernel(std::string_view file, std::string_view entry_point, bool crosses_tiles)
      : Description({file, entry_point, Packing::Lines, /*shares_local_memory=*/true, crosses_tiles,
                     /*uses_tensor_cores=*/true, /*rounds_operands=*/true}) {}

  void require(Requirements& rules, const Target& target) const override {
    rules.need(target.types.has_blocks(), "block-quantised weights");
  }

 protected:
  static constexpr std::uint32_t kStepK = 4 * kChunkK;
  static constexpr std::size_t kLineBytes = std::size_t{2} * kStepK;

  static std::uint32_t slices(const Tiling& tiling) { return tiling.lws[2] / 4; }

  static std::size_t output_bytes(const Tiling& tiling) {
    return std::size_t{slices(tiling)} * tiling.rows * (tiling.columns + 4) * types::kSumBytes;
  }

  static void limit_sums(Requirements& rules, const Config& config) {
    rules.at_most(std::uint64_t{config.m0} * config.n0 / 4, 128, "sums in a work-item");
  }
};

}  // namespace mlgo::kernels
