#include "tuning/search/candidates.hpp"

namespace mlgo::tuning {
namespace {

/// Arm Compute Library's own ways to pack, which suit mobile GPUs.
void offer_packings(const Request& request, GemmType family, std::uint32_t m0, std::uint32_t k0) {
  for (const bool transposes : {true, false}) {
    for (const bool image : {false, true}) {
      Config config{family, m0, 4, k0, 1, 4, false, true, transposes, image};
      if (family == GemmType::Reshaped) config.v0 = 2;
      request.offer({config, {}});
    }
  }
}

}  // namespace

void offer_block_candidates(const Request& request) {
  const auto offer = [&](GemmType family, std::uint32_t m0, std::uint32_t n0, std::uint32_t k0) {
    request.offer({request.in_panels(family, m0, n0, k0), {}});
  };
  // Where the tuned kernels are known to win, blocks are kept for the longer modes.
  const bool may_win = request.device.is_gpu && request.device.compute_capability == 0;
  if (request.tier == (may_win ? Mode::Rapid : Mode::Normal)) {
    offer(request.likeliest_family(), 4, 4, 4);
    if (request.device.is_gpu) offer(request.likeliest_family(), 1, 4, 8);
  }
  if (request.tier == (may_win ? Mode::Normal : Mode::Exhaustive)) {
    for (const GemmType family :
         {GemmType::Native, GemmType::ReshapedOnlyRhs, GemmType::Reshaped}) {
      offer(family, 4, 4, 4);
      offer(family, 8, 4, 4);
      offer(family, 4, 8, 4);
      if (family != GemmType::Native) offer_packings(request, family, 4, 4);
    }
  }
  if (request.tier == Mode::Exhaustive && may_win) {
    for (const std::uint32_t m0 : {1U, 2U, 5U, 8U}) {
      for (const std::uint32_t k0 : {4U, 8U, 16U}) {
        offer(GemmType::Native, m0, 4, k0);
        offer_packings(request, GemmType::ReshapedOnlyRhs, m0, k0);
        if (m0 == 2 || m0 == 8) offer_packings(request, GemmType::Reshaped, m0, k0);
      }
    }
  }
}

}  // namespace mlgo::tuning
