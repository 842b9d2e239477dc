#pragma once

#include "kernels/candidates.hpp"

namespace mlgo::kernels {

/// What `mma` and `wgmma` share: the program tensor.cl.
class TensorKernel : public Description {
 public:
  void require(Requirements& rules, const Target& target) const override;
  void constrain(Requirements& rules, const Choice& choice, const Tiling& tiling,
                 const Target& target) const override;
  void plan(Tiling& tiling, const Choice& choice, const Target& target) const override;
  std::optional<Conversion> conversion(const Choice& choice, const types::Types& types,
                                       const Shape& shape) const override;

 protected:
  static constexpr std::string_view kFile = "tensor_core/tensor.cl";

  /// Another `file` includes that one.
  explicit TensorKernel(std::uint32_t least_stages, std::string_view file = kFile,
                        std::string_view persistent_entry_point = {});

  /// A team of work-items is 4 along N by `team_rows` along M.
  static Fields fields_with(Range m0, Range n0, std::uint32_t team_rows, const types::Types& types);
  static void offer_with(Designs designs, const Candidates& candidates);

 private:
  std::uint32_t least_stages_;
};

}  // namespace mlgo::kernels
