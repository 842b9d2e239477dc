#pragma once

#include <cstddef>

#include "gemm/run/weights.hpp"
#include "mlgo/block_weights.hpp"

// Runtime's functions for block-quantised weights.
namespace mlgo::gemm {

PackedRhs packed_blocks_at(const Engine& engine, const BlockWeights& weights, const Buffer& at);
PackedRhs pack_blocks(Engine& engine, cl_command_queue queue, const BlockWeights& weights,
                      const void* data, std::size_t bytes, Buffer into = {});
void unpack_blocks(Engine& engine, cl_command_queue queue, const PackedRhs& weights, void* data,
                   std::size_t bytes);

}  // namespace mlgo::gemm
