#pragma once

#include "gemm/run/binding.hpp"
#include "gemm/run/step.hpp"

namespace mlgo::gemm {

/// Where a run's sums go, and what is done to them on the way: the kernels' Epilogue and Output.
struct Epilogue {
  abi::Output output;
  BufferList buffers;
  Binding c;
};

/// Throws if the operands' epilogue cannot be right for this product.
/// `column_sums` are those of packed weights, or null.
Epilogue epilogue_of(const Product& product, const Operands& operands, cl_mem column_sums);

}  // namespace mlgo::gemm
