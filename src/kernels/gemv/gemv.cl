// Few rows: B is read once, straight into registers, with as many loads in flight as possible.
//
//              LWS_X work-items, N0 columns each
//            +----+----+----+----+
//    slice 0 |    |    |    |    |  4 values of k      The LWS_Z slices take quads of k in turn,
//    slice 1 |    |    |    |    |                     K0 values a step, and are added in local
//      ...                                             memory at the end.

#include "common/accumulators.cl"
#include "common/quad_layout.cl"
#include "epilogue/column_output.cl"
#include "epilogue/group_output.cl"
#include "epilogue/reduce_in_kernel.cl"

#if !defined(A_PANEL) || !defined(B_PANEL)
#error needs A_PANEL, B_PANEL
#endif

INLINE ThreadCoord own_coord(void) {
  const uint id = get_local_id(0);
  // Neighbouring work-items follow B's contiguous direction.
  const uint run = B_LAYOUT == ALONG_K ? MIN(LOWEST_BIT(LWS_Z), 8) : 1;
  const ThreadCoord coord = {id / run % LWS_X, 0, id / (run * LWS_X) * run + id % run};
  return coord;
}

// Four values of k for one row of A, M0 apart. `left` of them exist.
INLINE void read_a(const global a_t* from, const size_t step, const int left, const bool aligned,
                   sum_t* values) {
  if (A_LAYOUT == ALONG_K) {
    scatter_quad(read_quad(LHS, from, left, aligned), values, M0);
  } else {
    UNROLL for (int k = 0; k < 4; ++k) values[k * M0] =
        k < left ? read_one(LHS, from + k * step) : 0;
  }
}

// Four values of k for four columns of B, in rows of N0.
INLINE void read_b(const global b_t* b, const Operand operand, const uint column, const uint n,
                   const int left, const bool aligned, sum_t* values) {
  UNROLL for (int line = 0; line < 4; ++line) {
    if (B_LAYOUT == ALONG_K) {
      const size_t at = x_offset(B_LAYOUT, B_PANEL, operand, min(column + line, n - 1));
      scatter_quad(read_quad(RHS, b + at, left, aligned), values + line, N0);
    } else {
      const uint x = min(column, (n - 1) & ~3u);
      const bool whole = aligned || B_LAYOUT == PANELS;
      const size_t at =
          x_offset(B_LAYOUT, B_PANEL, operand, x) + line * k_stride(B_LAYOUT, B_PANEL, operand);
      const int count = line >= left ? 0 : whole ? 4 : (int)(n - x);
      scatter_quad(read_quad(RHS, b + at, count, whole), values + line * N0, 1);
    }
  }
}

// One step from the work-item's own k, beyond which `left` values exist if `partial`.
INLINE void multiply_step(const global a_t* a, const global b_t* b, const Arguments args,
                          const TileOrigin origin, const ThreadCoord coord, const bool partial,
                          const int left, const bool aligned, sum_t* sums) {
  const size_t a_step = k_stride(A_LAYOUT, A_PANEL, args.a);
  const size_t b_step = k_stride(B_LAYOUT, B_PANEL, args.b);
  sum_t b_values[K0 * N0];
  UNROLL for (int q = 0; q < K0 / 4; ++q) {
    UNROLL for (uint j = 0; j < N0; j += 4) {
      read_b(b + q * 4 * LWS_Z * b_step, args.b, origin.column + column_in_tile(coord.x, j), args.n,
             partial ? left - q * 4 * LWS_Z : 4, aligned, b_values + q * 4 * N0 + j);
    }
  }
  UNROLL for (int q = 0; q < K0 / 4; ++q) {
    sum_t a_values[4 * M0];
    UNROLL for (uint i = 0; i < M0; ++i) {
      const size_t row = x_offset(A_LAYOUT, A_PANEL, args.a, min(origin.row + i, args.m - 1));
      read_a(a + row + q * 4 * LWS_Z * a_step, a_step, partial ? left - q * 4 * LWS_Z : 4, aligned,
             a_values + i);
    }
    UNROLL for (uint k = 0; k < 4; ++k) {
      add_products(a_values + k * M0, b_values + (q * 4 + k) * N0, sums);
    }
  }
}

INLINE void multiply(const global a_t* a, const global b_t* b, const Arguments args,
                     const TileOrigin origin, const ThreadCoord coord, int depth,
                     const bool aligned, sum_t* sums) {
  NO_UNROLL for (; depth >= TILE_K; depth -= TILE_K) {
    multiply_step(a, b, args, origin, coord, false, 0, aligned, sums);
    a += TILE_K * k_stride(A_LAYOUT, A_PANEL, args.a);
    b += TILE_K * k_stride(B_LAYOUT, B_PANEL, args.b);
  }
  const int left = depth - (int)coord.z * 4;
  if (left > 0) multiply_step(a, b, args, origin, coord, true, left, aligned, sums);
}

GROUP_KERNEL void gemv(PRODUCT_PARAMETERS) {
  const Epilogue epilogue = EPILOGUE;
  local sum4_t memory[LWS_Z * PASS_SUMS / 4];
  ASSERT_FITS(memory);
  const ThreadCoord coord = own_coord();
  const uint group = get_group_id(0);
  const bool split = group >= args.schedule.whole_tiles;
  // The host splits K evenly for this kernel, so a group has one segment.
  const Segment segment = first_segment(args.schedule, group);
  const TileOrigin origin = tile_origin(args.schedule, segment.tile);
  const uint first_k = segment.first_step * TILE_K;
  const int depth = min(segment.steps * TILE_K, args.k - first_k);
  const uint own_k = first_k + coord.z * 4;
  a += matrix_offset(args.a, origin.batch) + own_k * k_stride(A_LAYOUT, A_PANEL, args.a);
  b += matrix_offset(args.b, origin.batch) + own_k * k_stride(B_LAYOUT, B_PANEL, args.b);

  sum_t sums[SUMS];
  clear_sums(sums);
  if ((A_LAYOUT != ALONG_K || args.a.aligned) && args.b.aligned) {
    multiply(a, b, args, origin, coord, depth, true, sums);
  } else {
    multiply(a, b, args, origin, coord, depth, false, sums);
  }
  remove_zero_points(sums, args, first_k == 0 && coord.z == 0);

  global sum_t* slot = partials + (split ? slot_offset(args.schedule, group, segment.tile) : 0);
  NO_UNROLL for (uint pass = 0; pass < M0 / PASS_ROWS; ++pass) {
    stage_pass(sums, coord, pass, (local sum_t*)memory);
    write_pass((local sum_t*)memory, pass, origin, split, slot, epilogue, args);
  }
  reduce_in_kernel(partials, arrivals, (local uint*)memory, segment.tile, origin, epilogue, args);
}
