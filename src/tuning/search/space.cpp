#include "tuning/search/space.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/candidates.hpp"
#include "kernels/registry.hpp"
#include "measurements/baseline_device.hpp"
#include "tuning/search/moves.hpp"

namespace mlgo::tuning {
namespace {

constexpr std::uint32_t kWarp = 32;

/// The greatest power of two that divides a size.
std::uint32_t alignment_of(std::uint32_t size) { return size & (~size + 1); }

}  // namespace

std::optional<Choice> Space::admitted(Choice choice, RhsUse rhs) const {
  const kernels::Target here = target();
  choice = kernels::without_idle_fields(choice, here);
  if (rhs == RhsUse::Constant && limits_.layout_of) {
    const std::optional<Choice> repacked = with_layout_of(choice, *limits_.layout_of, here);
    if (!repacked) return std::nullopt;
    choice = *repacked;
  }
  if (kernels::uses_ptx(choice.launch) && !kernels::ptx_is_allowed()) return std::nullopt;
  if (kernels::why_unsupported(choice, here)) return std::nullopt;
  if (!limits_.fits_baseline_device) return choice;
  const kernels::Tiling tiling = kernels::tiling_of(choice, here);
  const bool fits = measurements::fits_baseline_device(kernels::is_portable(choice, here.types),
                                                       tiling.local_bytes, tiling.work_items());
  return fits ? std::optional(choice) : std::nullopt;
}

std::optional<Choice> Space::draw_near(const Choice& centre, RhsUse rhs, Random& random) const {
  const kernels::Target here = target();
  Choice choice = centre;
  do {
    if (!kernels::is_in_range(choice, here.types)) return std::nullopt;
    choice = moved(choice, here, random);
  } while (random.below(2) == 0);
  return admitted(choice, rhs);
}

gemm::ChoiceTraits Space::traits_of(const Choice& choice) const {
  return gemm::traits_of(choice, dtype_, device_);
}

std::string Space::layout_of(const Choice& choice) const {
  return to_string(kernels::rhs_format(choice, types::types_of(dtype_)));
}

Geometry Space::geometry_of(const Choice& choice) const {
  const kernels::Target here = target();
  const auto& [config, launch] = choice;
  const kernels::Tiling tiling = kernels::is_in_range(choice, here.types)
                                     ? kernels::tiling_of(choice, here)
                                     : kernels::Tiling{};
  const std::uint32_t lanes = device_.is_gpu ? tiling.work_items() : config.n0;
  Geometry geometry{{},
                    1.0 * tiling.rows,
                    1.0 * tiling.columns,
                    1.0 * tiling.depth,
                    1.0 * std::max(launch.split_k, 1U),
                    lanes % (device_.is_gpu ? kWarp : kernels::vector_width(device_)) == 0};
  for (const std::uint32_t size :
       {config.m0, config.n0, config.k0, config.m0 * config.n0, config.h0 * config.n0, config.v0,
        tiling.lws[0], tiling.lws[1], tiling.lws[2], tiling.work_items(), alignment_of(lanes),
        tiling.rows, tiling.columns, tiling.depth, tiling.stages, launch.resident, launch.split_k,
        static_cast<std::uint32_t>(tiling.local_bytes >> 10)}) {
    geometry.features.push_back(std::log2(static_cast<float>(std::max(size, 1U))));
  }
  for (const bool flag : {config.family == GemmType::Native, config.family == GemmType::Reshaped,
                          config.interleave_lhs, config.interleave_rhs, config.transpose_rhs,
                          config.export_cl_image, launch.balance, launch.async}) {
    geometry.features.push_back(flag ? 1 : 0);
  }
  for (const Kernel kernel : kernels::all_kernels()) {
    geometry.features.push_back(kernel == launch.kernel ? 4 : 0);
  }
  return geometry;
}

}  // namespace mlgo::tuning
