#include "tuning/search/search_space.hpp"

#include <algorithm>

#include "gemm/choice_traits.hpp"
#include "gemm/format.hpp"
#include "tuning/search/candidates.hpp"

namespace mlgo::tuning {

std::vector<Choice> search_space(const Device& device, DataType dtype, RhsUse rhs, Mode mode) {
  std::vector<Choice> space;
  const auto offer = [&](const Choice& choice) {
    const bool is_new = std::find(space.begin(), space.end(), choice) == space.end();
    const bool is_allowed = gemm::ptx_is_allowed() || !gemm::uses_ptx(choice.launch);
    if (is_new && is_allowed && !gemm::why_unsupported(choice, dtype, device))
      space.push_back(choice);
  };
  for (const Mode tier : {Mode::Rapid, Mode::Normal, Mode::Exhaustive}) {
    if (device.is_gpu) {
      offer_gpu_candidates({device, dtype, rhs, tier, offer});
    } else {
      offer_cpu_candidates({device, dtype, rhs, tier, offer});
    }
    offer_block_candidates({device, dtype, rhs, tier, offer});
    if (tier == mode) break;
  }
  return space;
}

bool suits(const Choice& choice, const Shape& shape) {
  const Config& config = choice.config;
  const Launch& launch = choice.launch;
  switch (launch.kernel) {
    case Kernel::Block:
      return true;
    case Kernel::Gemv:
      return shape.m <= 8 * config.m0 || shape.n <= 8;
    case Kernel::Cached:
      // A tile of one block of rows reads all of B again for each.
      return launch.tile[0] != config.m0 || shape.m <= 8 * config.m0 || shape.n <= 64;
    default:
      return config.m0 * launch.lws[1] <= std::max(16 * shape.m, 64U) &&
             config.n0 * launch.lws[0] <= std::max(16 * shape.n, 64U);
  }
}

}  // namespace mlgo::tuning
