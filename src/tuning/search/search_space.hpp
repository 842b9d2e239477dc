#pragma once

#include <cstdint>
#include <vector>

#include "kernels/candidates.hpp"
#include "mlgo/device.hpp"
#include "mlgo/launch.hpp"
#include "mlgo/query.hpp"

namespace mlgo::tuning {

using kernels::Mode;

/// The candidates that the kernels list and a device can run, known winners first. The search
/// starts from these. Each mode's list starts with the quicker mode's.
std::vector<Choice> search_space(const Device& device, DataType dtype, RhsUse rhs, Mode mode);

/// False where a candidate is hopeless by construction, as a few-rows kernel is on many rows.
bool suits(const Choice& choice, const Shape& shape);

}  // namespace mlgo::tuning
