#include "gemm/tiling.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "gemm/elements.hpp"
#include "gemm/format.hpp"

namespace mlgo::gemm {
namespace {

using Sizes = std::array<std::uint32_t, 3>;

constexpr std::size_t kGemvLocalFloats = 4096;

Sizes default_lws(const Choice& choice, const Device& device, std::uint32_t m) {
  Sizes lws{1, 1, 1};
  switch (choice.launch.kernel) {
    case Kernel::Block:
      // Only two sizes, because PoCL compiles again for each.
      lws = ceil_div(m, choice.config.m0) < 4 ? Sizes{32, 1, 1} : Sizes{16, 4, 1};
      break;
    case Kernel::Tiled:
      lws = {8, 8, 1};
      break;
    case Kernel::Gemv:
      lws = {8, 1, 8};
      break;
    case Kernel::Mma:
      lws = {8, 16, 1};
      break;
    case Kernel::Wgmma:
      lws = {4, 32, 1};
      break;
    case Kernel::Cached:
      break;
  }
  while (std::size_t{lws[0]} * lws[1] * lws[2] >
         std::max<std::size_t>(device.max_work_group_size, 1)) {
    *std::max_element(lws.begin(), lws.end()) /= 2;
  }
  return lws;
}

/// Sizes the output passes to fit in `floats` of local memory, if one row of each work-item does.
void plan_output(Tiling& tiling, std::uint32_t m0, std::size_t floats) {
  const std::size_t row_floats = std::size_t{tiling.lws[2]} * tiling.lws[1] * tiling.columns;
  tiling.pass_rows = m0;
  while (tiling.pass_rows > 1 &&
         (m0 % tiling.pass_rows != 0 || tiling.pass_rows * row_floats > floats)) {
    --tiling.pass_rows;
  }
  tiling.local_bytes = tiling.pass_rows * row_floats * kSumBytes;
}

void plan_stages(Tiling& tiling, const Choice& choice) {
  const Launch& launch = choice.launch;
  tiling.stages = launch.stages != 0 ? launch.stages : launch.async ? 3 : 2;
  const std::size_t width = std::size_t{tiling.rows} + tiling.columns;
  const std::size_t bare = tiling.stages * width * tiling.depth;
  const std::size_t padding = tiling.stages * std::max(width, std::size_t{8} * tiling.depth);
  plan_output(tiling, choice.config.m0, bare);
  tiling.local_bytes = std::max(tiling.local_bytes, (bare + padding) * kSumBytes);
}

void plan_lines(Tiling& tiling, const Choice& choice) {
  const Launch& launch = choice.launch;
  tiling.stages = launch.stages != 0 ? launch.stages : 4;
  tiling.pass_rows = choice.config.m0;
  const std::size_t lines = std::size_t{tiling.rows} + tiling.columns;
  const std::size_t output = std::size_t{tiling.rows} * (tiling.columns + 8) * kSumBytes;
  // As in tensor.cl: a tail for each line, the zero points' terms, and room to align.
  const std::size_t stage = round_up(lines * (kLineBytes + 16), 1024);
  tiling.local_bytes = std::max(tiling.stages * stage, output) + lines * kSumBytes + 1024;
}

void plan_cache_tile(Tiling& tiling, const Choice& choice, const Device& device) {
  const Config& config = choice.config;
  const auto& tile = choice.launch.tile;
  tiling.rows = tile[0] != 0 ? tile[0] : round_up(96, config.m0);
  tiling.columns = tile[1] != 0 ? tile[1] : round_up(256, config.n0);
  tiling.vector = 16;
  while (tiling.vector > 4 &&
         (tiling.vector > device.vector_width || config.n0 % tiling.vector != 0)) {
    tiling.vector /= 2;
  }
  tiling.private_bytes = (std::size_t{tiling.rows} + config.k0) * tiling.columns * kSumBytes;
}

}  // namespace

Tiling tiling_of(const Choice& choice, const Device& device, std::uint32_t m) {
  const Config& config = choice.config;
  Tiling tiling;
  tiling.lws = default_lws(choice, device, m);
  for (std::size_t i = 0; i < tiling.lws.size(); ++i) {
    if (choice.launch.lws[i] != 0) tiling.lws[i] = choice.launch.lws[i];
  }
  tiling.columns = config.n0 * tiling.lws[0];
  tiling.rows = config.m0 * tiling.lws[1];
  tiling.depth = config.k0 * tiling.lws[2];
  if (choice.launch.kernel == Kernel::Tiled) plan_stages(tiling, choice);
  if (choice.launch.kernel == Kernel::Gemv) plan_output(tiling, config.m0, kGemvLocalFloats);
  if (choice.launch.kernel == Kernel::Cached) plan_cache_tile(tiling, choice, device);
  if (uses_tensor_cores(choice.launch.kernel)) plan_lines(tiling, choice);
  return tiling;
}

}  // namespace mlgo::gemm
