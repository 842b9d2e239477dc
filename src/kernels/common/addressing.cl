// Where the elements of A, B and C lie in their buffers.

#include "common/arguments.cl"
#include "common/macros.cl"

INLINE size_t c_offset(const Output out, const uint batch, const uint row, const uint column) {
  return out.offset + batch * out.batch_stride + row * out.row_stride + column * out.column_stride;
}

// Where an operand's element (x, k) lies.
#define ALONG_K 0  // x * stride + k
#define ALONG_X 1  // x + k * k_stride
#define PANELS 2   // Strips of `panel` values of x, each stored as [k][panel].
#define BLOCKS 3   // Arm Compute Library's packed blocks: see packed_blocks.cl.
#define STRIDED 4  // Any of the first three, told at run time.

INLINE size_t x_offset(const int layout, const uint panel, const Operand operand, const uint x) {
  if (layout == ALONG_K) return x * (size_t)operand.stride;
  if (layout == ALONG_X) return x;
  if (layout == PANELS) return (x / panel) * (size_t)operand.stride + x % panel;
  const uint strip = x >> operand.group;
  return strip * (size_t)operand.stride + (x - (strip << operand.group));
}

INLINE size_t k_stride(const int layout, const uint panel, const Operand operand) {
  if (layout == ALONG_K) return 1;
  return layout == PANELS ? panel : (size_t)operand.k_stride;
}

INLINE size_t matrix_offset(const Operand operand, const uint batch) {
  return operand.offset + batch * operand.batch_stride;
}
