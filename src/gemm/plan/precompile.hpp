#pragma once

#include <vector>

#include "gemm/run/engine.hpp"
#include "shapes/shape.hpp"

namespace mlgo::gemm {

/// Builds all that these calls need, packing included. Each has its data type and RHS use. If some
/// cannot run, it builds for the rest, and then throws.
void precompile_calls(const Runtime& runtime, const Engine& engine,
                      std::vector<shapes::Counted> entries);

}  // namespace mlgo::gemm
