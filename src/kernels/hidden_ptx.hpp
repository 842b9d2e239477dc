#pragma once

#include <cstdint>
#include <string>

// The host's part of the instructions that common/ptx.cl hides from the OpenCL compiler.
namespace mlgo::kernels {

/// Uncovers the instructions in compiled PTX, and gives it the target that allows them.
std::string reveal_ptx(std::string ptx);

/// Where `wgmma` finds its left operand: through one descriptor, or in four registers.
enum class WgmmaLhs { LocalMemory, Registers };

/// The operand lists of `wgmma` are too long to write by hand. For an instruction of `columns`,
/// this defines two macros whose names end in `suffix`:
///
///   WGMMA_SUMS_(kind, sums)    kind((sums)[0]), kind((sums)[1]), ...
///   WGMMA_TEXT_(types, tail)   the instruction, which numbers those and then its two inputs
std::string wgmma_macros(std::uint32_t suffix, std::uint32_t columns, WgmmaLhs lhs);

}  // namespace mlgo::kernels
