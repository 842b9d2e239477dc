#pragma once

#include "gemm/saved/format.hpp"
#include "mlgo/runtime.hpp"

// Between packed weights on the device and saved ones on the host. Both ways wait until done.
namespace mlgo::gemm {

/// A batch gets one axis, which the caller may split into several.
SavedHeader saved_header_of(const PackedRhs& weights);

void save_weights(const Runtime& runtime, cl_command_queue queue, const PackedRhs& weights,
                  const SavedHeader& header, void* data, std::size_t bytes);

PackedRhs load_weights(const Runtime& runtime, cl_command_queue queue, const SavedWeights& saved);

}  // namespace mlgo::gemm
