// Reads one step of a block of A or B into registers, as [k][x], from any layout.

#include "common/packed_blocks.cl"
#include "common/product.cl"
#if B_IN_BLOCKS
#include "common/block_weights.cl"
#endif

#if !defined(A_RUNS_ALONG_K) || !defined(A_INTERLEAVED) || !defined(B_RUNS_ALONG_K) || \
    !defined(B_INTERLEAVED)
#error needs A_RUNS_ALONG_K, A_INTERLEAVED, B_RUNS_ALONG_K, B_INTERLEAVED
#endif

#if B_IMAGE
constant sampler_t kExact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

INLINE void read_image_block(B_PARAMETER image, const uint first_row, const Operand operand,
                             const Packing packing, const uint block, const uint step,
                             sum_t* values) {
  const int row = first_row + block / operand.group;
  UNROLL for (uint run = 0; run < run_count(packing); ++run) {
    const int texel = run_column(packing, operand.group, block, step, run) / 4;
    UNROLL for (uint i = 0; i < run_length(packing); i += 4) {
      scatter_quad(read_imagef(image, kExact, (int2)(texel + (int)i / 4, row)),
                   values + run_start(packing, run) + i * run_spacing(packing),
                   run_spacing(packing));
    }
  }
}
#endif

// Whether a block that starts at x can be read in vectors. Packed blocks are padded, and where x
// picks a whole run, one beyond the matrix repeats the last.
INLINE bool is_whole(const int layout, const uint x, const uint width, const uint extent) {
  return layout != ALONG_X || x + width <= extent;
}

// `inner` promises a whole block, and a whole step.
INLINE void read_block(const int layout, elements_t matrix, const Operand operand,
                       const Packing packing, const uint block, const uint extent, const uint step,
                       const uint depth, const bool inner, sum_t* values) {
  const int side = packing.side;
  const uint x = block * packing.width;
  const uint k = step * K0;
  if (layout == ARM_BLOCKS) {
    read_packed_block(matrix, operand, packing, block, step, values);
  } else if (inner && layout == ALONG_X) {
    read_inner_block(side, layout, matrix, operand, packing.width, x, k, false, values);
  } else {
    UNROLL for (uint i = 0; i < packing.width; ++i) {
      elements_t from =
          advanced(side, matrix, x_offset(layout, 1, operand, min(x + i, extent - 1)));
      if (inner && layout == ALONG_K) {
        read_run(side, advanced(side, from, k), K0, false, values + i, packing.width);
        continue;
      }
      UNROLL for (uint line = 0; line < K0; ++line) {
        const size_t at = min(k + line, depth - 1) * k_stride(layout, 1, operand);
        const sum_t value = read_one(side, advanced(side, from, at));
        values[line * packing.width + i] = k + line < depth ? value : 0;
      }
    }
  }
}

#if B_IN_BLOCKS
// Beyond N and the padded K, it repeats the last weights. A is zero there, or the sums are unused.
INLINE void read_weights(const global b_t* matrix, const Arguments args, const uint first_column,
                         const uint first_k, float* values) {
  const uint run = MIN(LOWEST_BIT(K0), 8);
  UNROLL for (uint j = 0; j < N0; ++j) {
    const WeightColumn column =
        weight_column(matrix, args.b, args.n, min(first_column + j, args.n - 1));
    UNROLL for (uint line = 0; line < K0; line += run) {
      const uint k = min(first_k + line, column.depth - run);
      const Octet octet = read_octet(column, k / 8 * 8);
      UNROLL for (uint i = 0; i < run; ++i) {
        values[(line + i) * N0 + j] = weight_in_octet(octet, k, (run == 8 ? 0 : k % 8) + i);
      }
    }
  }
}
#endif
