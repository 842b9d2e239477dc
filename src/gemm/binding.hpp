#pragma once

#include <cstdint>

#include "gemm/abi.hpp"
#include "mlgo/device.hpp"
#include "mlgo/problem.hpp"

namespace mlgo::gemm {

/// Memory that is known to be large enough.
struct Binding {
  cl_mem memory = nullptr;
  std::uint64_t offset = 0;
  bool is_aligned = true;  ///< To 16 bytes.
};

/// Throws, naming the operand, unless `elements` of it lie within the caller's buffer.
Binding bind(const char* name, const Buffer& buffer, std::uint64_t elements, const Device& device);

inline abi::Operand placed(abi::Operand operand, const Binding& binding) {
  operand.offset = binding.offset;
  operand.aligned = operand.aligned != 0 && binding.is_aligned;
  return operand;
}

}  // namespace mlgo::gemm
