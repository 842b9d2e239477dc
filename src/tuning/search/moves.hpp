#pragma once

#include <optional>

#include "kernels/description.hpp"
#include "tuning/search/random.hpp"

namespace mlgo::tuning {

/// Changes one field of a choice, within the range that its kernel's description gives. The result
/// may break a rule between fields, which another move may mend. The choice must be in range.
Choice moved(Choice choice, const kernels::Target& target, Random& random);

/// The choice, changed to read an RHS that is packed for `other`, if its kernel can.
std::optional<Choice> with_layout_of(Choice choice, const Choice& other,
                                     const kernels::Target& target);

}  // namespace mlgo::tuning
