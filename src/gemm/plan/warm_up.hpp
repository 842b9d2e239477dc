#pragma once

#include "gemm/plan/planner.hpp"

// Some drivers, PoCL among them, finish compiling a kernel only at its first launch. So building
// ahead of time means running a small product, on a queue and in memory of our own.
namespace mlgo::gemm {

/// Builds every kernel that `choice` may need for problems with the order and transposes of `like`.
void warm_up(Engine& engine, const Planner& planner, const Problem& like, const Types& types,
             const Choice& choice, RhsUse rhs);

void warm_up_standby(const std::shared_ptr<Engine>& engine, const Types& types);

}  // namespace mlgo::gemm
