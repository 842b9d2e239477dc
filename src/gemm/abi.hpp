#pragma once

#include <cstdint>

/// The kernels' argument structs, from the very text that the kernels compile.
namespace mlgo::gemm::abi {

using uint = std::uint32_t;
using ulong = std::uint64_t;

#include "kernels/arguments.cl"

}  // namespace mlgo::gemm::abi
