#include "kernels/description.hpp"

#include <algorithm>

namespace mlgo::kernels {

void Tiling::plan_output(std::uint32_t m0, std::size_t floats) {
  const std::size_t row_floats = std::size_t{lws[2]} * lws[1] * columns;
  pass_rows = m0;
  while (pass_rows > 1 && (m0 % pass_rows != 0 || pass_rows * row_floats > floats)) --pass_rows;
  local_bytes = pass_rows * row_floats * types::kSumBytes;
}

Choice Description::fallback_of(Choice choice, const types::Types& /*types*/) const {
  choice.launch.async = false;
  choice.launch.stages = 0;
  return choice;
}

TileSize Description::tile_size(const Config& /*config*/, const Tiling& tiling,
                                const Shape& /*shape*/, std::uint32_t /*compute_units*/) const {
  return {tiling.rows, tiling.columns};
}

bool Description::suits(const Choice& choice, const Shape& shape) const {
  const Lws& lws = choice.launch.lws;
  return choice.config.m0 * lws[1] <= std::max(16 * shape.m, 64U) &&
         choice.config.n0 * lws[0] <= std::max(16 * shape.n, 64U);
}

}  // namespace mlgo::kernels
