#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gemm/choice_traits.hpp"
#include "kernels/description.hpp"
#include "tuning/search/random.hpp"

namespace mlgo::tuning {

/// A choice in numbers that mean the same for every kernel.
struct Geometry {
  std::vector<float> features;  ///< Sizes are in octaves.
  double rows = 1;              ///< Of C, in a work-group's tile.
  double columns = 1;
  double depth = 1;  ///< Values of k in a step.
  double splits = 1;
  bool fills_lanes = true;  ///< Its work-groups are whole warps, or its rows whole vectors.
};

/// All the choices that the kernels' descriptions allow for one device and data type.
class Space {
 public:
  struct Limits {
    bool fits_baseline_device = false;
    std::optional<Choice> layout_of;  ///< A constant RHS is packed as for this choice.
  };

  Space(Device device, DataType dtype, const Limits& limits)
      : device_(std::move(device)), dtype_(dtype), limits_(limits) {}
  virtual ~Space() = default;

  /// The choice as it would be measured, if the device can run it within the limits.
  std::optional<Choice> admitted(Choice choice, RhsUse rhs) const;

  /// An admitted choice a few random moves from `centre`, if the walk ends on one. Most walks are
  /// short, and any choice of the centre's kernel can be reached.
  virtual std::optional<Choice> draw_near(const Choice& centre, RhsUse rhs, Random& random) const;

  virtual gemm::ChoiceTraits traits_of(const Choice& choice) const;
  /// As in its traits, which take far longer to make.
  std::string layout_of(const Choice& choice) const;
  Geometry geometry_of(const Choice& choice) const;

 private:
  kernels::Target target() const { return {device_, types::types_of(dtype_)}; }

  Device device_;
  DataType dtype_;
  Limits limits_;
};

}  // namespace mlgo::tuning
