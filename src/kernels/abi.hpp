#pragma once

#include <cstdint>

/// The kernels' argument structs, from the very text that the kernels compile.
namespace mlgo::kernels::abi {

using uint = std::uint32_t;
using ulong = std::uint64_t;

#include "kernels/common/arguments.cl"

}  // namespace mlgo::kernels::abi
