#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "mlgo/device.hpp"
#include "mlgo/launch.hpp"

namespace mlgo::gemm {

/// What a work-group does under a choice, with every default filled in.
struct Tiling {
  std::array<std::uint32_t, 3> lws{1, 1, 1};
  std::uint32_t rows = 1;
  std::uint32_t columns = 1;
  std::uint32_t depth = 1;  ///< Values of k in a step.
  std::uint32_t stages = 2;
  std::uint32_t pass_rows = 1;  ///< See group_output.cl.
  std::uint32_t vector = 1;     ///< Floats in the vectors of `cached`.
  std::size_t local_bytes = 0;  ///< In the layouts that need most.
  std::size_t private_bytes = 0;

  std::uint32_t work_items() const { return lws[0] * lws[1] * lws[2]; }
};

/// The choice's sizes must be within the ranges that `why_unsupported` checks first.
/// `m` only guides a work-group size that the leaf leaves open.
Tiling tiling_of(const Choice& choice, const Device& device, std::uint32_t m = UINT32_MAX);

}  // namespace mlgo::gemm
