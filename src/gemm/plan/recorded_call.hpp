#pragma once

#include <vector>

#include "gemm/run/job.hpp"
#include "shapes/shape.hpp"

// Between a job and the row that a record has for it.
namespace mlgo::gemm {

shapes::Traits traits_of(const Job& job);

// These take a row that has its data type and RHS use.

/// A problem that the runtime would record as this row. Throws if there can be none.
Problem recorded_problem(const shapes::Counted& entry);
/// The distinct matrices of its B.
std::uint32_t recorded_matrices(const shapes::Counted& entry);
/// Its weights, if they are block-quantised.
BlockWeights recorded_blocks(const shapes::Counted& entry);

/// The rows with a data type and an RHS use each. One that names no use stands for both.
std::vector<shapes::Counted> completed(const std::vector<shapes::Counted>& entries, DataType dtype);

}  // namespace mlgo::gemm
