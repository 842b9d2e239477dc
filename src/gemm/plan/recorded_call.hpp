#pragma once

#include "gemm/run/job.hpp"
#include "shapes/shape.hpp"

// Between a job and the row that a record has for it.
namespace mlgo::gemm {

shapes::Traits traits_of(const Job& job);

}  // namespace mlgo::gemm
