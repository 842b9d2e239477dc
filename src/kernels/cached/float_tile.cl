// A tile of `cached`, multiplied in float. For bytes that is exact up to a K0 of 256, and the runs
// of K0 are added as integers.
//
// An unpacked B is first copied into contiguous strips, unless only one block of rows will read it.
// With a short K0 and a wide tile, that case streams B's rows at memory speed.
// Block-quantised weights are dequantised into the strips, or in that case straight into registers.

#include "cached/vector_input.cl"
#include "cached/vector_output.cl"
#if B_IN_BLOCKS
#include "cached/vector_weights.cl"
#endif

#if !defined(A_PANEL) || !defined(TILE_M) || !defined(TILE_N)
#error needs A_PANEL, TILE_M, TILE_N
#endif

#define B_IN_PLACE (B_LAYOUT == PANELS || (B_LAYOUT != ALONG_K && TILE_M == M0))
#define STRIPS (B_IN_PLACE ? 1 : TILE_N / N0)
#define WIDENS_A (OF_A(BYTES) < 4 || (B_IN_BLOCKS && B_IN_PLACE))

#if WIDENS_A
#define A_VALUE(i, k) widened[(i)*K0 + (k)]
#else
#define A_VALUE(i, k) a_rows[i][(k)*a_step]
#endif

#if INTEGERS
#define A_ZERO(row) as_int(zero_point(LHS, epilogue, args, row))
#else
#define A_ZERO(row) 0
#endif

// A macro, because B's vector comes from global or private memory.
#define MULTIPLY(b_vector) MULTIPLY_AS(_Pragma("unroll 2"), b_vector)
#define MULTIPLY_AS(unrolled, b_vector)                                 \
  unrolled for (size_t k = 0; k < depth; ++k) {                         \
    vector_t b_values[VECTORS];                                         \
    UNROLL for (uint v = 0; v < VECTORS; ++v) b_values[v] = (b_vector); \
    UNROLL for (uint i = 0; i < M0; ++i) {                              \
      const vector_t a_value = (vector_t)(A_VALUE(i, k));               \
      UNROLL for (uint v = 0; v < VECTORS; ++v) {                       \
        products[i * VECTORS + v] += a_value * b_values[v];             \
      }                                                                 \
    }                                                                   \
  }

#if !B_IN_BLOCKS
// Each of `blocks` blocks of rows asks for its share, so that memory is never in a hurry.
INLINE void prefetch_next_run(const global b_t** columns, const size_t step, const uint block,
                              const uint blocks) {
  const uint share = CEIL_DIV(K0, blocks);
  for (uint k = block * share; k < min((block + 1) * share, (uint)K0); ++k) {
    UNROLL for (uint v = 0; v < VECTORS; v += 16 / VECTOR) PREFETCH(columns[v] + (K0 + k) * step);
  }
}
#endif

INLINE void multiply_tile(const global a_t* a, const global b_t* b, const Epilogue epilogue,
                          const Arguments args, const TileOrigin origin, const uint rows,
                          const uint columns) {
  const size_t a_step = k_stride(A_LAYOUT, A_PANEL, args.a);
  const size_t b_step = B_IN_BLOCKS ? 0 : k_stride(B_LAYOUT, B_PANEL, args.b);
  Lanes strips[STRIPS * K0 * VECTORS];
  sum_vector_t tile[TILE_M * TILE_N / VECTOR];

  for (uint first_k = 0; first_k < args.k; first_k += K0, a += K0 * a_step, b += K0 * b_step) {
    const uint depth = min((uint)K0, args.k - first_k);
    const bool last = first_k + depth == args.k;
    // With a single run of K0 nothing is kept, so one block of `tile` serves, and stays in L1.
    const uint block_size = last && first_k == 0 ? 0 : M0 * VECTORS;
#if B_IN_BLOCKS
    if (!B_IN_PLACE) dequantize_strips(b, args, origin.column, columns, first_k, depth, strips);
#else
    // Columns from here on come from `strips`. In place, that is at most one ragged block.
    const uint copied = B_LAYOUT == PANELS ? columns : B_IN_PLACE ? columns / N0 * N0 : 0;
    if (copied < columns) {
      copy_strips(b + x_offset(B_LAYOUT, B_PANEL, args.b, origin.column + copied), args.b,
                  columns - copied, depth, strips);
    }
#endif

    sum_vector_t* saved = tile;
    for (uint top = 0; top < rows; top += M0) {
      const uint row = origin.row + top;
      const global a_t* a_rows[M0];
      UNROLL for (uint i = 0; i < M0; ++i) {
        a_rows[i] = a + x_offset(A_LAYOUT, A_PANEL, args.a, min(row + i, args.m - 1));
      }
#if WIDENS_A
      float widened[M0 * K0];
      float row_sums[M0];
      UNROLL for (uint i = 0; i < M0; ++i) {
        row_sums[i] = widen_row(a_rows[i], a_step, depth, A_ZERO(row + i), widened + i * K0);
        for (uint k = depth; B_IN_BLOCKS && k % 32 != 0; ++k) widened[i * K0 + k] = 0;
      }
#endif

      for (uint left = 0; left < columns; left += N0, saved += block_size) {
        const uint column = origin.column + left;
        vector_t products[M0 * VECTORS];
        UNROLL for (uint i = 0; i < M0 * VECTORS; ++i) products[i] = 0;
#if B_IN_BLOCKS && B_IN_PLACE
        multiply_weights(widened, b, args, column, first_k, depth, products);
#elif B_IN_BLOCKS
        const Lanes* strip = strips + left / N0 * K0 * VECTORS;
        MULTIPLY(strip[k * VECTORS + v].whole)
#else
        if (B_IN_PLACE && left < copied) {
          const global b_t* b_columns[VECTORS];
          UNROLL for (uint v = 0; v < VECTORS; ++v) {
            const uint x = min(column + v * VECTOR, (args.n - 1) / VECTOR * VECTOR);
            b_columns[v] = b + x_offset(B_LAYOUT, B_PANEL, args.b, x);
          }
          const size_t ahead = (B_LAYOUT == PANELS ? 32 * B_PANEL : 4 * N0) * (4 / OF_B(BYTES));
          // With many rows, panels are asked for a run ahead, which leaves the loop fewer loads.
          const bool is_reused = B_LAYOUT == PANELS && (TILE_M == M0 ? false : rows > M0);
          if (is_reused && !last)
            prefetch_next_run(b_columns, b_step, top / M0, CEIL_DIV(rows, M0));
          if (is_reused && (top | first_k) != 0) {
            MULTIPLY_AS(_Pragma("unroll 4"), READ_FLOATS(OF_B, VECTOR, b_columns[v] + k * b_step))
          } else {
            MULTIPLY(read_and_prefetch(b_columns[v] + k * b_step, ahead))
          }
        } else if (B_LAYOUT != PANELS) {
          const Lanes* strip = strips + (left - copied) / N0 * K0 * VECTORS;
          MULTIPLY(strip[k * VECTORS + v].whole)
        }
#endif

        sum_vector_t sums[M0 * VECTORS];
        UNROLL for (uint i = 0; i < M0 * VECTORS; ++i) {
#if INTEGERS
          sums[i] =
              as_sums(products[i] - zero_vector(epilogue, args, column + i % VECTORS * VECTOR) *
                                        row_sums[i / VECTORS]);
#else
          sums[i] = products[i];
#endif
        }
        if (first_k != 0) {
          UNROLL for (uint i = 0; i < M0 * VECTORS; ++i) sums[i] += saved[i];
        }

        finish_run(sums, saved, last, rows - top, columns - left, epilogue, args.c, origin.batch,
                   row, column);
      }
    }
  }
}
