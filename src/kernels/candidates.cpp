#include "kernels/candidates.hpp"

#include <algorithm>

#include "heuristics/names.hpp"
#include "kernels/registry.hpp"

namespace mlgo::kernels {
namespace {

/// One step from a choice along each field that often matters, where its range allows.
void offer_neighbours(const Candidates& candidates, const Choice& centre) {
  const auto offer = [&](auto change) {
    Choice neighbour = centre;
    change(neighbour.config, neighbour.launch);
    candidates.offer(neighbour);
  };
  offer([](Config&, Launch& launch) { launch.balance = false; });
  offer([](Config&, Launch& launch) { launch.stages += launch.stages != 0 ? 1 : 0; });
  const Range k0 = description_of(candidates.kernel).fields(candidates.target.types).k0;
  offer([&](Config& config, Launch&) {
    config.k0 = config.k0 > 2 * k0.step ? config.k0 / 2 : config.k0 * 2;
  });
}

}  // namespace

std::uint32_t vector_width(const Device& device) {
  return std::clamp(device.vector_width, 4U, 16U);
}

Config config_for(Packing packing, GemmType family, std::uint32_t m0, std::uint32_t n0,
                  std::uint32_t k0, std::uint32_t lhs_panel_width, std::uint32_t rhs_panel_width) {
  Config config{family, m0, n0, k0};
  if (packing == Packing::Lines) {
    config.transpose_rhs = family != GemmType::Native;
    return config;
  }
  config.interleave_rhs = family != GemmType::Native;
  config.interleave_lhs = family == GemmType::Reshaped;
  if (config.interleave_rhs) config.h0 = std::max(rhs_panel_width / n0, 1U);
  if (config.interleave_lhs) config.v0 = std::max(lhs_panel_width / m0, 1U);
  return config;
}

Config Candidates::config(GemmType family, std::uint32_t m0, std::uint32_t n0,
                          std::uint32_t k0) const {
  // One width for every kernel of a device, so that all of them can share packed weights.
  const std::uint32_t width = target.device.is_gpu ? 32 : 4 * vector_width(target.device);
  return config_for(description_of(kernel).facts.packing, family, m0, n0, k0,
                    target.device.is_gpu ? width : m0, width);
}

Choice Candidates::choice(const Design& design, GemmType family, bool async) const {
  const Fields fields = description_of(kernel).fields(target.types);
  Choice made{config(family, design.m0, design.n0, design.k0 != 0 ? design.k0 : fields.k0.step),
              {kernel, design.lws, {}, design.stages, design.resident, 0, true}};
  made.launch.async = fields.has_async && async;
  if (fields.has_async && !async) made.launch.stages = 0;
  return made;
}

void Candidates::offer_designs(Designs designs, GemmType family, bool async) const {
  for (const Design& design : designs) {
    const Choice likeliest = choice(design, family, async);
    if (design.tier == tier) offer(likeliest);
    if (tier != Mode::Exhaustive) continue;
    offer_neighbours(*this, likeliest);
    if (design.tier != Mode::Rapid) continue;
    for (const GemmType other : heuristics::kFamilies) offer(choice(design, other, async));
  }
}

}  // namespace mlgo::kernels
