#include "gemm/plan/fallbacks.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/block/last_resort.hpp"
#include "kernels/candidates.hpp"

namespace mlgo::gemm {

std::optional<Choice> with_smaller_group(Choice choice, const Target& target) {
  // Below this, a plainer kernel in a group of its own choosing does better.
  constexpr std::uint32_t kLeastWorkItems = 16;
  if (kernels::uses_ptx(choice.launch) || !kernels::is_in_range(choice, target.types))
    return std::nullopt;
  const Tiling tiling = kernels::tiling_of(choice, target);
  if (tiling.work_items() < 2 * kLeastWorkItems) return std::nullopt;
  choice.launch.lws = tiling.lws;
  *std::max_element(choice.launch.lws.begin(), choice.launch.lws.end()) /= 2;
  return choice;
}

std::optional<Choice> plainer_than(const Choice& choice, const Types& types) {
  const Choice next = kernels::fallback_of(choice, types);
  if (!kernels::uses_ptx(choice.launch) && next.launch.kernel == choice.launch.kernel)
    return std::nullopt;
  return next;
}

std::optional<Choice> nearest_supported(Choice choice, const Target& target) {
  // Trees further down the chain suit a device with no tensor cores better than these steps do.
  if (kernels::uses_ptx(choice.launch)) return std::nullopt;
  for (std::optional<Choice> next = choice; next; next = with_smaller_group(*next, target)) {
    if (!kernels::why_unsupported(*next, target)) return next;
  }
  const auto plainer = plainer_than(choice, target.types);
  return plainer ? nearest_supported(*plainer, target) : std::nullopt;
}

std::vector<Choice> last_resorts(const Choice& reader, const Types& types) {
  std::vector<Choice> choices{reader};
  const PackFormat format = kernels::rhs_format(reader, types);
  Choice safe = kernels::kSafeChoice;
  if (format.kind == PackFormat::Kind::Panels) {
    safe.config = kernels::config_for(kernels::Packing::Panels, GemmType::ReshapedOnlyRhs, 4,
                                      std::gcd(format.width, 4U), 4, 4, format.width);
  } else if (format.kind == PackFormat::Kind::Blocks) {
    safe.config = reader.config;
  }
  if (safe != reader) choices.push_back(safe);
  choices.push_back(kernels::kStandbyChoice);
  return choices;
}

}  // namespace mlgo::gemm
