#pragma once

#include "mlgo/runtime.hpp"
#include "verbs/profile_report.hpp"

namespace mlgo::cli {

/// Times a call that has its data type and RHS use, beside up to `candidates` other kernels.
ProfileReport::Row profile_row(const Runtime& runtime, const shapes::Representative& call,
                               std::size_t candidates);

}  // namespace mlgo::cli
