#include "kernels/cached/blockings.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace mlgo::kernels {
namespace {

/// Sums take m0 x vectors registers. A tile of 0 rows is one block high, and streams B.
struct Blocking {
  Mode tier;
  std::uint32_t m0, vectors, k0, tile_rows, tile_columns;
};

// Tall, narrow tiles suit large products, as their part of B fits an L2 cache of 512 KB with ease.
constexpr Blocking kBlockings[] = {
    {Mode::Rapid, 6, 4, 256, 384, 256},  {Mode::Rapid, 1, 4, 16, 0, 4096},
    {Mode::Rapid, 12, 2, 256, 384, 256}, {Mode::Rapid, 4, 4, 16, 0, 2048},
    {Mode::Rapid, 1, 4, 256, 0, 256},    {Mode::Rapid, 12, 1, 256, 192, 64},
    {Mode::Normal, 6, 4, 128, 192, 512}, {Mode::Normal, 6, 4, 512, 768, 256},
    {Mode::Normal, 2, 4, 16, 0, 4096},   {Mode::Normal, 4, 4, 256, 0, 256},
    {Mode::Normal, 4, 4, 128, 64, 512},  {Mode::Normal, 8, 2, 16, 0, 1024},
    {Mode::Normal, 8, 2, 256, 64, 256},  {Mode::Normal, 6, 1, 256, 192, 256},
    {Mode::Normal, 1, 1, 16, 0, 4096},   {Mode::Normal, 6, 4, 1024, 768, 64},
    {Mode::Normal, 6, 4, 256, 768, 128},
};

// A panel of block-quantised weights is contiguous along K, so few rows stream it in long runs.
constexpr Blocking kQuantizedBlockings[] = {
    {Mode::Rapid, 1, 1, 4096, 0, 256},  {Mode::Rapid, 4, 1, 1024, 0, 256},
    {Mode::Rapid, 8, 1, 512, 0, 256},   {Mode::Rapid, 6, 4, 256, 384, 256},
    {Mode::Rapid, 12, 2, 256, 96, 64},  {Mode::Normal, 2, 1, 2048, 0, 256},
    {Mode::Normal, 16, 1, 256, 0, 256}, {Mode::Normal, 6, 4, 128, 192, 64},
};

}  // namespace

void offer_blockings(const Candidates& candidates) {
  // AVX-512 and Arm have 32 vector registers, and AVX2 has 16.
  const std::uint32_t most_sums = candidates.target.device.vector_width == 8 ? 12 : 28;
  const auto offer = [&](GemmType family, Blocking blocking) {
    while (blocking.m0 * blocking.vectors > most_sums && blocking.vectors > 1)
      blocking.vectors /= 2;
    const std::uint32_t n0 = blocking.vectors * vector_width(candidates.target.device);
    const auto rows = static_cast<std::uint32_t>(
        round_up(std::max(blocking.tile_rows, blocking.m0), blocking.m0));
    candidates.offer({candidates.config(family, blocking.m0, n0, blocking.k0),
                      {Kernel::Cached, {}, {rows, blocking.tile_columns}}});
  };
  if (candidates.target.types.has_blocks()) {
    for (const Blocking& blocking : kQuantizedBlockings) {
      if (blocking.tier == candidates.tier) offer(candidates.likeliest_family(), blocking);
    }
    return;
  }
  for (const Blocking& blocking : kBlockings) {
    // Short runs of K only help to stream rows that are far apart, and panels have none.
    const bool is_pointless = candidates.rhs == RhsUse::Constant && blocking.k0 < 64;
    if (blocking.tier == candidates.tier && !is_pointless)
      offer(candidates.likeliest_family(), blocking);
  }
  if (candidates.tier == Mode::Rapid) return;
  const bool tries_all = candidates.tier == Mode::Exhaustive;
  for (const GemmType family : {GemmType::Native, GemmType::ReshapedOnlyRhs, GemmType::Reshaped}) {
    offer(family, kBlockings[0]);
    if (!tries_all) continue;
    for (const auto& [m0, vectors] : {std::pair(6U, 4U), std::pair(12U, 2U), std::pair(14U, 2U)}) {
      for (const std::uint32_t k0 : {128U, 256U, 512U}) {
        offer(family, {candidates.tier, m0, vectors, k0, 192, 128});
        offer(family, {candidates.tier, m0, vectors, k0, 384, 256});
      }
    }
  }
}

}  // namespace mlgo::kernels
