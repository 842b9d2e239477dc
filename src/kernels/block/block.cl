// Register blocks, with no local memory and no barriers: the kernel that the .mlgo format
// describes.
//
//          N0                A work-item keeps M0 x N0 sums and steps through K by K0. Each operand
//        +----+              is read where it lies or from packed blocks (see packed_blocks.cl),
//        and a
//     M0 |    |              packed B may be an image, whose offsets and strides count its rows.
//        +----+

#include "common/accumulators.cl"
#include "common/packed_blocks.cl"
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

// `inner` promises that the block does not overhang the matrix.
INLINE void read_block(const int layout, elements_t matrix, const Operand operand,
                       const Packing packing, const uint block, const uint extent, const uint step,
                       const uint depth, const bool inner, sum_t* values) {
  const uint x = block * packing.width;
  const uint k = step * K0;
  if (layout == ARM_BLOCKS) {
    read_packed_block(matrix, operand, packing, block, step, values);
  } else if (inner && layout != STRIDED) {
    read_inner_block(packing.side, layout, matrix, operand, packing.width, x, k, false, values);
  } else {
    UNROLL for (uint line = 0; line < K0; ++line) {
      read_edge_line(packing.side, layout, matrix, operand, packing.width, x,
                     k + line < depth ? extent : 0, k + line, values + line * packing.width);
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

kernel void block(PRODUCT_PARAMETERS) {
  const Epilogue epilogue = EPILOGUE;
  // Work-groups are numbered along dimension 0 alone, since drivers limit the others.
  const TileOrigin origin = tile_origin(args.schedule, get_group_id(0));
  const uint block_m = origin.row / M0 + get_local_id(1);
  const uint block_n = origin.column / N0 + get_local_id(0);
  const uint row = block_m * M0;
  const uint column = block_n * N0;
  if (row >= args.m || column >= args.n) return;

  const Packing a_packing = {LHS, M0, A_RUNS_ALONG_K, A_INTERLEAVED};
  const Packing b_packing = {RHS, N0, B_RUNS_ALONG_K, B_INTERLEAVED};
  const size_t a_matrix = matrix_offset(args.a, origin.batch);
  const size_t b_matrix = matrix_offset(args.b, rhs_batch(args, indices, origin.batch));
  sum_t sums[SUMS];
  clear_sums(sums);

  NO_UNROLL for (uint step = 0; step < CEIL_DIV(args.k, K0); ++step) {
    const bool whole_step = step < args.k / K0;
    sum_t a_values[K0 * M0];
    sum_t b_values[K0 * N0];
    read_block(A_LAYOUT, a + a_matrix, args.a, a_packing, block_m, args.m, step, args.k,
               whole_step && row + M0 <= args.m, a_values);
#if B_IMAGE
    read_image_block(b, b_matrix, args.b, b_packing, block_n, step, b_values);
#elif B_IN_BLOCKS
    read_weights(b + b_matrix, args, column, step * K0, b_values);
#else
    read_block(B_LAYOUT, b + b_matrix, args.b, b_packing, block_n, args.n, step, args.k,
               whole_step && column + N0 <= args.n, b_values);
#endif
#if USES_DOTS && K0 % 4 == 0
    UNROLL for (uint k = 0; k < K0; k += 4) add_dots(a_values + k * M0, b_values + k * N0, sums);
#else
    UNROLL for (uint k = 0; k < K0; ++k) add_products(a_values + k * M0, b_values + k * N0, sums);
#endif
  }
  REMOVE_ZERO_POINTS(sums, row + i, column + j, true);

  if (N0 % 4 == 0 && args.c.direct && args.c.aligned) {
    UNROLL for (uint j = 0; j + 4 <= N0; j += 4) {
      if (column + j >= args.n) continue;
      const ColumnQuad column_quad = read_column_quad(epilogue, args.c, column + j, true);
      UNROLL for (uint i = 0; i < M0; ++i) {
        if (row + i >= args.m) continue;
        finish_quad(gather_quad(sums + i * N0 + j), column_quad,
                    epilogue.c + c_offset(args.c, origin.batch, row + i, column + j), args.c);
      }
    }
    return;
  }
  // Indexing `sums` itself at run time would push it out of registers for the main loop too.
  sum_t results[M0 * N0];
  UNROLL for (uint i = 0; i < M0 * N0; ++i) results[i] = sums[i];
  NO_UNROLL for (uint i = 0; i < min((uint)M0, args.m - row); ++i) {
    NO_UNROLL for (uint j = 0; j < min((uint)N0, args.n - column); ++j) {
      finish_element(results[i * N0 + j], epilogue, args.c, origin.batch, row + i, column + j);
    }
  }
}
