#pragma once

#include "kernels/hidden_ptx.hpp"
#include "kernels/tensor_core/tensor_kernel.hpp"

namespace mlgo::kernels {

/// tensor.cl with Hopper's instructions.
class WgmmaKernel : public TensorKernel {
 public:
  explicit WgmmaKernel(std::string_view file = kFile, std::string_view persistent_entry_point = {})
      : TensorKernel(3, file, persistent_entry_point) {}

  void require(Requirements& rules, const Target& target) const override;
  Fields fields(const types::Types& types) const override {
    return fields_with({2, 4}, {16, 64}, 32, types);
  }
  Choice fallback_of(Choice choice, const types::Types& types) const override;

  Lws default_lws(const Config& /*config*/, std::uint32_t /*m*/) const override {
    return {4, 32, 1};
  }
  void define(BuildOptions& options, const Choice& /*choice*/, const Tiling& /*tiling*/,
              const Target& /*target*/) const override {
    options.define("WGMMA", 1);
  }
  std::string generated_source() const override;
  Rewrite rewrite() const override { return reveal_ptx; }

  // Roughly what an H100 reaches.
  double products_per_clock(const types::Types& types) const override {
    return 3400.0 / types.b->bytes;
  }
  void offer(const Candidates& candidates) const override;
};

}  // namespace mlgo::kernels
