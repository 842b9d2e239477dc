#pragma once

#include <string>

// The host's part of wgmma.cl.
namespace mlgo::kernels {

/// Macros with the instruction's operand lists, which are too long to write by hand.
std::string wgmma_macros();

/// Uncovers the instructions in compiled PTX, and gives it the target that allows them.
std::string reveal_wgmma(std::string ptx);

}  // namespace mlgo::kernels
