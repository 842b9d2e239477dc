#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "tuning/search/search_space.hpp"

// The lists behind `search_space`. They may offer duplicates, and choices that cannot run.
namespace mlgo::tuning {

struct Request {
  const Device& device;
  DataType dtype;
  RhsUse rhs;
  Mode tier;  ///< Asks for what this mode adds to the quicker one.
  std::function<void(const Choice&)> offer;

  /// Weights are worth packing. An RHS that changes is mostly best read where it lies.
  GemmType likeliest_family() const {
    return rhs == RhsUse::Constant ? GemmType::ReshapedOnlyRhs : GemmType::Native;
  }

  /// One width for every kernel of a device, so that all of them can share packed weights.
  std::uint32_t panel_width() const { return device.is_gpu ? 32 : 4 * vector_width(); }
  std::uint32_t vector_width() const { return std::clamp(device.vector_width, 4U, 16U); }

  /// A config whose packed operands, if it has any, are panels.
  Config in_panels(GemmType family, std::uint32_t m0, std::uint32_t n0, std::uint32_t k0) const {
    Config config{family, m0, n0, k0};
    config.interleave_rhs = family != GemmType::Native;
    config.interleave_lhs = family == GemmType::Reshaped;
    if (config.interleave_rhs) config.h0 = std::max(panel_width() / n0, 1U);
    if (config.interleave_lhs && device.is_gpu) config.v0 = std::max(panel_width() / m0, 1U);
    return config;
  }
};

void offer_gpu_candidates(const Request& request);
void offer_cpu_candidates(const Request& request);
/// Plain register blocks, for any device.
void offer_block_candidates(const Request& request);

}  // namespace mlgo::tuning
