#pragma once

#include <optional>
#include <vector>

#include "gemm/vocabulary.hpp"

// What takes the place of a leaf that a device cannot run. Each reads the same packed weights.
namespace mlgo::gemm {

/// With half the work-group. None if that would be too small to be worth running.
std::optional<Choice> with_smaller_group(Choice choice, const Target& target);

/// The one that asks less of the driver: less inline PTX, or a plainer kernel.
std::optional<Choice> plainer_than(const Choice& choice, const Types& types);

/// For a choice that `why_unsupported` refuses: the nearest that it does not.
std::optional<Choice> nearest_supported(Choice choice, const Target& target);

/// For when no tree has a leaf that runs, best first. `reader` reads the weights, if any.
std::vector<Choice> last_resorts(const Choice& reader, const Types& types);

}  // namespace mlgo::gemm
