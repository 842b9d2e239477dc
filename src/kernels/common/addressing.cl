// Where the elements of A, B and C lie in their buffers.

#include "common/arguments.cl"
#include "common/macros.cl"

// One product of a batch of batches.
typedef struct {
  uint inner;
  uint outer;
} Batch;

INLINE Batch batch_at(const uint number, const uint inner_batch) {
  const uint outer = number < inner_batch ? 0 : number / inner_batch;
  const Batch batch = {number - outer * inner_batch, outer};
  return batch;
}

INLINE size_t c_offset(const Output out, const Batch batch, const uint row, const uint column) {
  return out.offset + batch.inner * out.batch_stride + batch.outer * out.outer_stride +
         row * out.row_stride + column * out.column_stride;
}

// Where an operand's element (x, k) lies.
#define ALONG_K 0     // x * stride + k
#define ALONG_X 1     // x + k * k_stride
#define PANELS 2      // Strips of `panel` values of x, each stored as [k][panel].
#define ARM_BLOCKS 3  // Arm Compute Library's packed blocks: see packed_blocks.cl.
#define STRIDED 4     // Any of the first three, told at run time.
#define QUANTIZED 5   // Block-quantised weights: see block_weights.cl.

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

INLINE size_t matrix_offset(const Operand operand, const Batch batch) {
  return operand.offset + batch.inner * operand.batch_stride + batch.outer * operand.outer_stride;
}

// The B of one product: its own, or the one that its index picks from a stack.
INLINE Batch rhs_batch(const Arguments args, const global int* indices, const Batch batch) {
  if (args.stack == 0) return batch;
  const int index = indices[args.indices_offset + batch.inner + batch.outer * args.index_stride];
  const Batch picked = {(uint)clamp(index, 0, (int)args.stack - 1), 0};
  return picked;
}
