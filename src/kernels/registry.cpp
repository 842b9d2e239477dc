#include "kernels/registry.hpp"

#include <algorithm>
#include <iterator>

#include "base/environment.hpp"
#include "base/refuse.hpp"
#include "base/text.hpp"
#include "heuristics/tree.hpp"

// In the order of the enumeration Kernel. Each folder defines `NAME_description`.
#define MLGO_KERNELS(X) \
  X(block)              \
  X(tiled)              \
  X(gemv)               \
  X(cached)             \
  X(mma)                \
  X(wgmma)              \
  X(dequant_mma)        \
  X(dequant_wgmma)      \
  X(shuffle)            \
  X(dot)                \
  X(tma)                \
  X(bf16x6)             \
  /* The end of the list. */

namespace mlgo::kernels {

#define MLGO_DECLARE(name) const Description& name##_description();
MLGO_KERNELS(MLGO_DECLARE)

namespace {

#define MLGO_LIST(name) name##_description,
constexpr const Description& (*kDescriptions[])() = {MLGO_KERNELS(MLGO_LIST)};

constexpr std::uint32_t kWidestPanel = 256;

void check_ranges(Requirements& rules, const Choice& choice, const types::Types& types) {
  const Launch& launch = choice.launch;
  const Fields fields = description_of(launch.kernel).fields(types);
  rules.need(!fields.is_reshaped_only || choice.config.family == GemmType::Reshaped,
             "a Reshaped leaf for these types, as it converts A first");
  rules.within("m0", choice.config.m0, fields.m0);
  rules.within("n0", choice.config.n0, fields.n0);
  rules.within("k0", choice.config.k0, fields.k0);
  for (std::size_t i = 0; i < launch.lws.size(); ++i) {
    rules.optional(std::string("an lws along ") + "NMK"[i], launch.lws[i], fields.lws[i]);
  }
  for (const std::uint32_t size : launch.tile) rules.optional("tile", size, fields.tile);
  rules.optional("stages", launch.stages, fields.stages);
  rules.optional("async", launch.async, fields.has_async ? kOnlyOne : Range{});
  rules.need(fields.splits_k || (launch.split_k <= 1 && !launch.balance && launch.resident == 0),
             "no split_k, balance or resident: it would have no effect");
  rules.at_most(launch.resident, 32, "resident work-groups");
  rules.need(!launch.balance || launch.split_k <= 1, "split_k or balance, not both");
}

void check_formats(Requirements& rules, const Choice& choice, const Target& target) {
  const Config& config = choice.config;
  const PackFormat lhs = lhs_format(choice, target.types);
  const PackFormat rhs = rhs_format(choice, target.types);
  const Packing packing = description_of(choice.launch.kernel).facts.packing;
  if (packing == Packing::Lines) {
    rules.need(rhs.kind != PackFormat::Kind::Lines ||
                   (config.transpose_rhs && config.h0 == 1 && config.v0 == 1 &&
                    !config.interleave_lhs && !config.interleave_rhs && !config.export_cl_image),
               "transpose_rhs, with h0 and v0 of 1, no interleaving and no image");
  } else if (packing == Packing::Panels) {
    for (const PackFormat& format : {lhs, rhs}) {
      rules.need(format.kind != PackFormat::Kind::Blocks && format.width <= kWidestPanel,
                 "panels: interleaved, not transposed, no image, and n0·h0 and m0·v0 from 1 to " +
                     std::to_string(kWidestPanel));
    }
    rules.need(lhs.width % 4 == 0 || lhs.width <= 32, "m0·v0 to be a multiple of 4, or at most 32");
  } else if (rhs.image) {
    const auto defect = heuristics::defect_of(config, target.types.dtype);
    rules.need(!defect, "another leaf: " + defect.value_or(""));
    rules.need(target.device.max_image_width != 0,
               "images for export_cl_image, and the device has none");
  }
}

std::size_t local_memory_limit(const Choice& choice, const Device& device) {
  // The extra memory is as undocumented as cp.async, so the two go together.
  return std::max(device.local_memory_bytes,
                  uses_ptx(choice.launch) ? device.ptx_local_memory_bytes : 0);
}

/// The work-items of a group along each dimension of its launch.
std::array<std::size_t, 2> launched_sizes(const Description& description, const Lws& lws) {
  if (!description.facts.shares_local_memory) return {lws[0], lws[1]};
  return {std::size_t{lws[0]} * lws[1] * lws[2], 1};
}

void check_ptx_version(Requirements& rules, const Choice& choice, const Device& device) {
  const std::uint32_t least = description_of(choice.launch.kernel).least_nvidia_driver();
  const auto release = to_integer(device.driver.substr(0, device.driver.find('.'))).value_or(0);
  // NVIDIA's releases have three digits. With any other number, the probe decides.
  rules.need(release < 100 || release >= least, "NVIDIA's driver " + std::to_string(least) +
                                                    " or later for its PTX, not " + device.driver);
}

void check_target(Requirements& rules, Kernel kernel, const Target& target) {
  const Description& description = description_of(kernel);
  rules.need(!description.facts.uses_tensor_cores || target.device.compute_capability >= 80,
             "an NVIDIA GPU of compute capability 8.0 or more");
  description.require(rules, target);
}

}  // namespace

const std::vector<Kernel>& all_kernels() {
  static const auto* const all = [] {
    auto* made = new std::vector<Kernel>;
    for (std::size_t i = 0; i < std::size(kDescriptions); ++i)
      made->push_back(static_cast<Kernel>(i));
    return made;
  }();
  return *all;
}

const Description& description_of(Kernel kernel) {
  const auto number = static_cast<std::size_t>(kernel);
  if (number >= std::size(kDescriptions)) refuse("there is no kernel " + std::to_string(number));
  return kDescriptions[number]();
}

bool ptx_is_allowed() { return environment("MLGO_INLINE_PTX") != "0"; }

PackFormat lhs_format(const Choice& choice, const types::Types& types) {
  const Description& description = description_of(choice.launch.kernel);
  if (description.conversion(choice, types, {})) return {PackFormat::Kind::Converted};
  return lhs_format(choice.config, description.facts.packing);
}

PackFormat rhs_format(const Choice& choice, const types::Types& types) {
  if (types.has_blocks()) return {PackFormat::Kind::Quantized};
  return rhs_format(choice.config, description_of(choice.launch.kernel).facts.packing);
}

std::optional<std::string> why_unsupported(Kernel kernel, const Target& target) {
  Requirements rules(kernel);
  check_target(rules, kernel, target);
  return rules.unmet();
}

std::optional<std::string> why_unsupported(const Choice& choice, const Target& target) {
  const Device& device = target.device;
  Requirements rules(choice.launch.kernel);
  check_target(rules, choice.launch.kernel, target);
  if (!rules.unmet()) check_ranges(rules, choice, target.types);
  if (!rules.unmet()) check_formats(rules, choice, target);
  if (rules.unmet()) return rules.unmet();

  const Tiling tiling = tiling_of(choice, target);
  rules.at_most(tiling.work_items(), device.max_work_group_size, "work-items in a group");
  const auto sizes = launched_sizes(description_of(choice.launch.kernel), tiling.lws);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    rules.at_most(sizes[i], device.max_work_item_sizes[i], "work-items along one dimension");
  }
  if (uses_ptx(choice.launch)) check_ptx_version(rules, choice, device);
  rules.at_most(tiling.local_bytes, local_memory_limit(choice, device), "bytes of local memory");
  rules.need(!choice.launch.async || device.compute_capability >= 80,
             "an NVIDIA GPU of compute capability 8.0 or more for async=1");
  description_of(choice.launch.kernel).constrain(rules, choice, tiling, target);
  return rules.unmet();
}

bool is_in_range(const Choice& choice, const types::Types& types) {
  Requirements rules(choice.launch.kernel);
  check_ranges(rules, choice, types);
  return !rules.unmet();
}

Tiling tiling_of(const Choice& choice, const Target& target, std::uint32_t m) {
  const Description& description = description_of(choice.launch.kernel);
  const Config& config = choice.config;
  Tiling tiling;
  tiling.lws = description.default_lws(config, m);
  const auto is_too_large = [&, &device = target.device] {
    const auto sizes = launched_sizes(description, tiling.lws);
    return tiling.work_items() > device.max_work_group_size ||
           sizes[0] > device.max_work_item_sizes[0] || sizes[1] > device.max_work_item_sizes[1];
  };
  while (tiling.work_items() > 1 && is_too_large()) {
    *std::max_element(tiling.lws.begin(), tiling.lws.end()) /= 2;
  }
  for (std::size_t i = 0; i < tiling.lws.size(); ++i) {
    if (choice.launch.lws[i] != 0) tiling.lws[i] = choice.launch.lws[i];
  }
  tiling.columns = config.n0 * tiling.lws[0];
  tiling.rows = config.m0 * tiling.lws[1];
  tiling.depth = config.k0 * tiling.lws[2];
  description.plan(tiling, choice, target);
  return tiling;
}

Choice fallback_of(const Choice& choice, const types::Types& types) {
  return description_of(choice.launch.kernel).fallback_of(choice, types);
}

Choice portable_fallback_of(Choice choice, const types::Types& types) {
  while (uses_ptx(choice.launch)) choice = fallback_of(choice, types);
  return choice;
}

Choice without_idle_fields(Choice choice, const Target& target) {
  Launch& launch = choice.launch;
  // It guides the balancing, and caps registers on NVIDIA.
  if (!launch.balance && target.device.compute_capability == 0) launch.resident = 0;
  if (launch.split_k == 1) launch.split_k = 0;
  if (launch.async && !description_of(launch.kernel).copies_asynchronously(target.types)) {
    launch.stages = 0;
    launch.async = launch.balance || launch.split_k > 1;
  }
  return choice;
}

}  // namespace mlgo::kernels
