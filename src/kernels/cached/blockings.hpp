#pragma once

#include "kernels/candidates.hpp"

namespace mlgo::kernels {

/// The blocks and cache tiles that are worth measuring on a CPU.
void offer_blockings(const Candidates& candidates);

}  // namespace mlgo::kernels
