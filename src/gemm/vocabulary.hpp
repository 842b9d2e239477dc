#pragma once

#include "kernels/abi.hpp"
#include "kernels/registry.hpp"

// The names from the layers below that every part of the runtime uses.
namespace mlgo::gemm {

namespace abi = kernels::abi;
using kernels::Batches;
using kernels::description_of;
using kernels::kLineBytes;
using kernels::PackedGeometry;
using kernels::PackFormat;
using kernels::Target;
using kernels::Tiling;
using types::kSumBytes;
using types::Types;

}  // namespace mlgo::gemm
