// The main loop of `gemv` for a B of plain elements. Slices take quads of k in turn.

#include "common/quad_layout.cl"

#define SLICE_K 4

// The work-item holds its part of B as lines of N0 values. A value is one element, or a word of
// four bytes along K.
#if INTEGERS
#include "gemv/byte_quads.cl"
#else
#include "gemv/float_quads.cl"
#endif

// Four values of k for four columns of B.
INLINE void read_b(const global b_t* b, const Operand operand, const uint column, const uint n,
                   const int left, const bool aligned, sum_t* values) {
  UNROLL for (int line = 0; line < 4; ++line) {
    if (B_LAYOUT == ALONG_K) {
      const size_t at = x_offset(B_LAYOUT, B_PANEL, operand, min(column + line, n - 1));
      read_b_quad(b + at, left, aligned, line, values);
    } else {
      const uint x = min(column, (n - 1) & ~3u);
      const bool whole = aligned || B_LAYOUT == PANELS;
      const size_t at =
          x_offset(B_LAYOUT, B_PANEL, operand, x) + line * k_stride(B_LAYOUT, B_PANEL, operand);
      const int count = line >= left ? 0 : whole ? 4 : (int)(n - x);
      read_b_quad(b + at, count, whole, line, values);
    }
  }
}

// The step's `q`th four values of k, if it has so many.
INLINE void multiply_quad(const global a_t* a, const sum_t* b_values, const Arguments args,
                          const TileOrigin origin, const int q, const bool partial, const int left,
                          const bool aligned, sum_t* sums) {
  if (q >= K0 / 4) return;
  const size_t a_step = k_stride(A_LAYOUT, A_PANEL, args.a);
  sum_t a_values[QUAD_LINES * M0];
  UNROLL for (uint i = 0; i < M0; ++i) {
    const size_t row = x_offset(A_LAYOUT, A_PANEL, args.a, min(origin.row + i, args.m - 1));
    read_a_quad(a + row + q * 4 * LWS_Z * a_step, a_step, partial ? left - q * 4 * LWS_Z : 4,
                aligned, a_values + i);
  }
  add_quad_products(a_values, b_values + q * QUAD_LINES * N0, sums);
}

// One step from the work-item's own k, beyond which `left` values exist if `partial`.
INLINE void multiply_step(const global a_t* a, const global b_t* b, const Arguments args,
                          const TileOrigin origin, const ThreadCoord coord, const bool partial,
                          const int left, const bool aligned, sum_t* sums) {
  const size_t b_step = k_stride(B_LAYOUT, B_PANEL, args.b);
  sum_t b_values[K0 / 4 * QUAD_LINES * N0];
  UNROLL for (int q = 0; q < K0 / 4; ++q) {
    UNROLL for (uint j = 0; j < N0; j += 4) {
      read_b(b + q * 4 * LWS_Z * b_step, args.b, origin.column + column_in_tile(coord.x, j), args.n,
             partial ? left - q * 4 * LWS_Z : 4, aligned, b_values + q * QUAD_LINES * N0 + j);
    }
  }
#define MULTIPLY_QUAD(q) multiply_quad(a, b_values, args, origin, q, partial, left, aligned, sums)
  EIGHT_TIMES(MULTIPLY_QUAD);
}

INLINE void multiply(const global a_t* a, const global b_t* b, const Arguments args,
                     const TileOrigin origin, const ThreadCoord coord, const uint own_k, int depth,
                     const bool aligned, sum_t* sums) {
  b += own_k * k_stride(B_LAYOUT, B_PANEL, args.b);
  NO_UNROLL for (; depth >= TILE_K; depth -= TILE_K) {
    multiply_step(a, b, args, origin, coord, false, 0, aligned, sums);
    a += TILE_K * k_stride(A_LAYOUT, A_PANEL, args.a);
    b += TILE_K * k_stride(B_LAYOUT, B_PANEL, args.b);
  }
  const int left = depth - (int)coord.z * 4;
  if (left > 0) multiply_step(a, b, args, origin, coord, true, left, aligned, sums);
}
