#pragma once

#include <cstdint>

#include "gemm/product.hpp"
#include "gemm/vocabulary.hpp"
#include "mlgo/problem.hpp"

namespace mlgo::gemm {

/// Memory that is known to be large enough.
struct Binding {
  cl_mem memory = nullptr;
  std::uint64_t offset = 0;
  std::uint32_t alignment = 16;  ///< In bytes, up to 16.
  bool starts_a_quad = true;
  /// Where its first byte really is: in the buffer that a sub-buffer is part of, or, if that is
  /// null, in the host's memory.
  cl_mem whole = nullptr;
  std::uint64_t address = 0;
};

/// Throws, naming the operand, unless `elements` of it lie within the caller's buffer.
Binding bind(const char* name, const Buffer& buffer, std::uint64_t elements,
             std::uint32_t element_bytes);

inline Binding bind(const Matrix& matrix, const Buffer& buffer) {
  return bind(matrix.name, buffer, matrix.elements, matrix.element_bytes);
}

inline bool overlap(const Matrix& one, const Binding& at, const Matrix& other,
                    const Binding& other_at) {
  return at.memory != nullptr && other_at.memory != nullptr && at.whole == other_at.whole &&
         overlap(one, at.address, other, other_at.address);
}

inline abi::Operand placed(abi::Operand operand, const Binding& binding) {
  operand.offset = binding.offset;
  operand.aligned = operand.aligned != 0 && binding.starts_a_quad;
  return operand;
}

}  // namespace mlgo::gemm
