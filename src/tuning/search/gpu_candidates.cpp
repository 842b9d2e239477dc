#include <array>

#include "gemm/choice_traits.hpp"
#include "gemm/elements.hpp"
#include "gemm/format.hpp"
#include "tuning/search/candidates.hpp"

namespace mlgo::tuning {
namespace {

struct Design {
  Mode tier;
  Kernel kernel;
  std::uint32_t m0, n0, k0;  ///< For tensor cores, the data type decides k0.
  std::array<std::uint32_t, 3> lws;
  std::uint32_t stages, resident;
};

constexpr Mode kRapid = Mode::Rapid;
constexpr Mode kNormal = Mode::Normal;

// The comments give the tile.
constexpr Design kTiled[] = {
    {kRapid, Kernel::Tiled, 8, 4, 16, {16, 4, 2}, 3, 4},    // 32x64
    {kRapid, Kernel::Tiled, 8, 16, 16, {16, 16, 1}, 3, 1},  // 128x256
    {kRapid, Kernel::Tiled, 8, 8, 16, {16, 8, 1}, 3, 3},    // 64x128
    {kRapid, Kernel::Tiled, 4, 4, 16, {8, 8, 2}, 4, 4},     // 32x32
    {kRapid, Kernel::Tiled, 8, 4, 16, {16, 2, 4}, 3, 3},    // 16x64
    {kRapid, Kernel::Tiled, 8, 4, 8, {32, 1, 4}, 4, 3},     // 8x128
    {kRapid, Kernel::Tiled, 8, 8, 8, {16, 8, 1}, 3, 4},     // 64x128
    {kRapid, Kernel::Tiled, 8, 8, 16, {16, 8, 2}, 3, 1},    // 64x128
    {kRapid, Kernel::Tiled, 8, 4, 8, {8, 8, 4}, 4, 2},      // 64x32
    {kRapid, Kernel::Tiled, 4, 4, 16, {2, 16, 4}, 3, 3},    // 64x8
    {kNormal, Kernel::Tiled, 8, 16, 16, {8, 16, 1}, 3, 2},  // 128x128
    {kNormal, Kernel::Tiled, 8, 8, 32, {16, 16, 1}, 3, 1},  // 128x128
    {kNormal, Kernel::Tiled, 8, 16, 16, {16, 8, 1}, 3, 2},  // 64x256
    {kNormal, Kernel::Tiled, 8, 8, 16, {8, 16, 1}, 3, 3},   // 128x64
    {kNormal, Kernel::Tiled, 12, 8, 16, {16, 8, 1}, 3, 2},  // 96x128
    {kNormal, Kernel::Tiled, 8, 8, 16, {8, 8, 2}, 3, 3},    // 64x64
    {kNormal, Kernel::Tiled, 8, 8, 8, {8, 8, 4}, 3, 1},     // 64x64
    {kNormal, Kernel::Tiled, 8, 4, 16, {16, 8, 1}, 3, 4},   // 64x64
    {kNormal, Kernel::Tiled, 8, 4, 16, {16, 8, 2}, 3, 2},   // 64x64
    {kNormal, Kernel::Tiled, 12, 8, 8, {16, 4, 2}, 3, 2},   // 48x128
    {kNormal, Kernel::Tiled, 8, 4, 16, {32, 5, 1}, 3, 3},   // 40x128
    {kNormal, Kernel::Tiled, 8, 8, 16, {16, 4, 2}, 3, 2},   // 32x128
    {kNormal, Kernel::Tiled, 8, 4, 8, {8, 4, 8}, 3, 2},     // 32x32
    {kNormal, Kernel::Tiled, 4, 4, 32, {8, 8, 1}, 3, 8},    // 32x32
    {kNormal, Kernel::Tiled, 8, 4, 16, {8, 16, 1}, 3, 4},   // 128x32
    {kNormal, Kernel::Tiled, 12, 4, 16, {16, 2, 4}, 3, 2},  // 24x64
    {kNormal, Kernel::Tiled, 8, 8, 8, {16, 2, 4}, 4, 2},    // 16x128
    {kNormal, Kernel::Tiled, 16, 4, 8, {32, 1, 4}, 4, 2},   // 16x128
    {kNormal, Kernel::Tiled, 8, 8, 8, {16, 1, 8}, 3, 2},    // 8x128
    {kNormal, Kernel::Tiled, 4, 4, 16, {8, 4, 4}, 3, 4},    // 16x32
    {kNormal, Kernel::Tiled, 4, 4, 8, {4, 4, 16}, 3, 2},    // 16x16
    {kNormal, Kernel::Tiled, 4, 4, 16, {4, 16, 2}, 4, 4},   // 64x16
    {kNormal, Kernel::Tiled, 4, 4, 16, {1, 16, 8}, 3, 2},   // 64x4
};

constexpr Design kGemv[] = {
    {kRapid, Kernel::Gemv, 1, 4, 16, {16, 1, 16}, 0, 2},
    {kRapid, Kernel::Gemv, 4, 4, 8, {8, 1, 32}, 0, 2},
    {kRapid, Kernel::Gemv, 1, 4, 8, {4, 1, 64}, 0, 3},
    {kNormal, Kernel::Gemv, 1, 4, 8, {8, 1, 32}, 0, 3},
    {kNormal, Kernel::Gemv, 2, 4, 8, {8, 1, 32}, 0, 3},
    {kNormal, Kernel::Gemv, 4, 4, 8, {16, 1, 16}, 0, 2},
    {kNormal, Kernel::Gemv, 8, 4, 8, {8, 1, 32}, 0, 2},
    {kNormal, Kernel::Gemv, 4, 4, 8, {1, 1, 64}, 0, 8},
    {kNormal, Kernel::Gemv, 8, 4, 4, {1, 1, 128}, 0, 4},
};

// Within 64 work-items and 16 KB, which any GPU has. The default trees are made of these.
constexpr Design kModest[] = {
    {kRapid, Kernel::Tiled, 4, 4, 8, {8, 4, 2}, 0, 8},    // 16x32
    {kNormal, Kernel::Tiled, 8, 8, 8, {8, 8, 1}, 0, 6},   // 64x64
    {kNormal, Kernel::Tiled, 4, 4, 16, {8, 8, 1}, 0, 8},  // 32x32
    {kNormal, Kernel::Tiled, 4, 4, 8, {2, 8, 4}, 0, 8},   // 32x8
    {kNormal, Kernel::Gemv, 1, 4, 16, {8, 1, 8}, 0, 8},
    {kNormal, Kernel::Gemv, 4, 4, 8, {8, 1, 8}, 0, 8},
};

constexpr Design kTensor[] = {
    {kRapid, Kernel::Wgmma, 2, 16, 0, {4, 32, 1}, 6, 2},   // 64x64
    {kRapid, Kernel::Wgmma, 2, 64, 0, {4, 64, 1}, 4, 1},   // 128x256
    {kRapid, Kernel::Wgmma, 2, 32, 0, {4, 64, 1}, 3, 2},   // 128x128
    {kRapid, Kernel::Wgmma, 2, 32, 0, {4, 64, 1}, 6, 1},   // 128x128
    {kRapid, Kernel::Wgmma, 2, 16, 0, {4, 64, 1}, 4, 2},   // 128x64
    {kRapid, Kernel::Mma, 2, 4, 0, {16, 8, 1}, 6, 3},      // 16x64
    {kRapid, Kernel::Mma, 2, 4, 0, {4, 32, 1}, 6, 3},      // 64x16
    {kRapid, Kernel::Mma, 4, 8, 0, {8, 16, 1}, 2, 4},      // 64x64
    {kNormal, Kernel::Wgmma, 2, 48, 0, {4, 64, 1}, 4, 1},  // 128x192
    {kNormal, Kernel::Wgmma, 2, 16, 0, {4, 64, 1}, 8, 1},  // 128x64
    {kNormal, Kernel::Wgmma, 2, 64, 0, {4, 32, 1}, 4, 1},  // 64x256
    {kNormal, Kernel::Wgmma, 2, 32, 0, {4, 32, 1}, 4, 2},  // 64x128
    {kNormal, Kernel::Wgmma, 2, 16, 0, {8, 32, 1}, 8, 1},  // 64x128
    {kNormal, Kernel::Wgmma, 2, 16, 0, {4, 32, 1}, 4, 3},  // 64x64
    {kNormal, Kernel::Wgmma, 2, 16, 0, {4, 32, 1}, 3, 4},  // 64x64
    {kNormal, Kernel::Mma, 8, 8, 0, {16, 16, 1}, 3, 2},    // 128x128
    {kNormal, Kernel::Mma, 2, 4, 0, {16, 16, 1}, 6, 2},    // 32x64
    {kNormal, Kernel::Mma, 2, 4, 0, {8, 16, 1}, 8, 3},     // 32x32
    {kNormal, Kernel::Mma, 2, 8, 0, {16, 8, 1}, 3, 3},     // 16x128
    {kNormal, Kernel::Mma, 2, 4, 0, {16, 8, 1}, 4, 4},     // 16x64
    {kNormal, Kernel::Mma, 2, 4, 0, {16, 8, 1}, 3, 4},     // 16x64, within 48 KB
    {kNormal, Kernel::Mma, 2, 4, 0, {8, 8, 1}, 7, 4},      // 16x32
    {kNormal, Kernel::Mma, 2, 4, 0, {4, 16, 1}, 7, 4},     // 32x16
};

// With both operands packed, the largest F32 products have the cheapest main loop.
constexpr Design kPackedTile{kRapid, Kernel::Tiled, 8, 8, 16, {16, 16, 1}, 3, 2};

Choice choice_of(const Request& request, const Design& design, GemmType family, bool async) {
  Choice choice{request.in_panels(family, design.m0, design.n0, design.k0),
                {design.kernel, design.lws, {}, design.stages, design.resident, 0, true}};
  if (gemm::uses_tensor_cores(design.kernel)) {
    choice.config = {family, design.m0, design.n0,
                     gemm::kLineBytes / gemm::element_bytes(request.dtype)};
    choice.config.transpose_rhs = family != GemmType::Native;
  } else {
    choice.launch.async = async;
    if (!async) choice.launch.stages = 0;
  }
  return choice;
}

/// One step from a design in each direction that may matter.
void offer_neighbours(const Request& request, const Choice& centre) {
  const auto offer = [&](auto change) {
    Choice neighbour = centre;
    change(neighbour.config, neighbour.launch);
    request.offer(neighbour);
  };
  offer([](Config&, Launch& launch) { launch.balance = false; });
  offer([](Config&, Launch& launch) { launch.stages += launch.stages != 0 ? 1 : 0; });
  offer([](Config& config, Launch&) { config.k0 = config.k0 == 8 ? 16 : 8; });
}

template <typename Designs>
void offer_designs(const Request& request, const Designs& designs, bool async) {
  for (const Design& design : designs) {
    const Choice likeliest = choice_of(request, design, request.likeliest_family(), async);
    if (design.tier == request.tier) request.offer(likeliest);
    if (request.tier != Mode::Exhaustive) continue;
    offer_neighbours(request, likeliest);
    if (design.tier != kRapid) continue;
    for (const GemmType family :
         {GemmType::Native, GemmType::ReshapedOnlyRhs, GemmType::Reshaped}) {
      request.offer(choice_of(request, design, family, async));
    }
  }
}

}  // namespace

void offer_gpu_candidates(const Request& request) {
  const bool has_ptx = request.device.compute_capability >= 80 && gemm::ptx_is_allowed();
  if (has_ptx && request.dtype != DataType::F32) {
    offer_designs(request, kTensor, true);
    // Tensor cores read bytes only along K, so a changing RHS of them is often worth packing.
    const bool may_pack = request.dtype == DataType::QASYMM8 && request.rhs == RhsUse::Changing;
    for (const Design& design : kTensor) {
      if (may_pack && design.tier == kRapid && request.tier == kRapid) {
        request.offer(choice_of(request, design, GemmType::ReshapedOnlyRhs, true));
      }
    }
    // `gemv` could not share the tensor cores' packed weights.
    if (request.rhs == RhsUse::Changing) offer_designs(request, kGemv, true);
  } else {
    offer_designs(request, kTiled, has_ptx);
    offer_designs(request, kGemv, has_ptx);
    if (request.tier == kRapid) {
      request.offer(choice_of(request, kPackedTile, GemmType::Reshaped, has_ptx));
    }
  }
  offer_designs(request, kModest, false);
}

}  // namespace mlgo::tuning
