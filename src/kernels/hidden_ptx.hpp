#pragma once

#include <string>

// The host's part of the instructions that common/ptx.cl hides from the OpenCL compiler.
namespace mlgo::kernels {

/// Uncovers the instructions in compiled PTX, and gives it the target that allows them.
std::string reveal_ptx(std::string ptx);

// The operand lists of Hopper's matrix instructions are too long to write by hand.

/// `%4, %5, %6`, for the text of an asm statement.
std::string operand_numbers(int first, int count);

/// Defines the macro `name(kind, sums)` as `kind((sums)[0]), kind((sums)[1]), ...`.
std::string operands_macro(const std::string& name, int count);

}  // namespace mlgo::kernels
