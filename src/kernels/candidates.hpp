#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>

#include "kernels/description.hpp"

namespace mlgo::kernels {

/// How much the tuner tries.
enum class Mode : std::uint8_t { Exhaustive, Normal, Rapid };

/// A point of a GPU kernel's ranges that is known to do well on some shapes.
struct Design {
  Mode tier;
  std::uint32_t m0, n0, k0;  ///< A k0 of 0 is the least in the kernel's range.
  Lws lws;
  std::uint32_t stages, resident;
};

using Designs = std::initializer_list<Design>;

/// A request for one kernel's candidates. It may be offered duplicates, and choices that cannot
/// run.
class Candidates {
 public:
  Kernel kernel;
  Target target;
  RhsUse rhs;
  Mode tier;  ///< Asks for what this mode adds to the quicker one.
  bool has_ptx;
  bool has_tensor_cores;  ///< They beat plain arithmetic for these types, at any size.
  std::function<void(const Choice&)> offer;

  /// Weights are worth packing. An RHS that changes is mostly best read where it lies.
  GemmType likeliest_family() const {
    return rhs == RhsUse::Constant ? GemmType::ReshapedOnlyRhs : GemmType::Native;
  }

  Config config(GemmType family, std::uint32_t m0, std::uint32_t n0, std::uint32_t k0) const;
  Choice choice(const Design& design, GemmType family, bool async) const;

  /// Those of this tier. The exhaustive one has each design's neighbours, and other families.
  void offer_designs(Designs designs, GemmType family, bool async) const;
  void offer_designs(Designs designs, bool async) const {
    offer_designs(designs, likeliest_family(), async);
  }
};

/// Floats in the vectors of a CPU's kernels.
std::uint32_t vector_width(const Device& device);

/// A config with the flags that a kernel of this packing needs. Panels come as near to the given
/// widths as whole blocks allow.
Config config_for(Packing packing, GemmType family, std::uint32_t m0, std::uint32_t n0,
                  std::uint32_t k0, std::uint32_t lhs_panel_width, std::uint32_t rhs_panel_width);

}  // namespace mlgo::kernels
