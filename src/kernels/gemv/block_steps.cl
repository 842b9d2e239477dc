// The main loop of `gemv` for block-quantised weights. Slices take chunks in turn, so K0 is 32.

#include "common/block_weights.cl"
#include "common/quad_layout.cl"
#include "gemv/lhs.cl"

#define SLICE_K CHUNK_K

// The four values of k from `first` on. `left` values exist from the chunk's first on.
INLINE void multiply_quad(const global a_t* a, const WeightChunk* chunks, const Arguments args,
                          const uint first_row, const int first, const int left, const bool aligned,
                          float* sums) {
  const size_t a_step = k_stride(A_LAYOUT, A_PANEL, args.a);
  float a_values[4 * M0];
  UNROLL for (uint i = 0; i < M0; ++i) {
    const size_t row = x_offset(A_LAYOUT, A_PANEL, args.a, min(first_row + i, args.m - 1));
    read_a(a + row + first * a_step, a_step, left - first, aligned, a_values + i);
  }
  UNROLL for (uint k = 0; k < 4; ++k) {
    float b_values[N0];
    UNROLL for (uint j = 0; j < N0; ++j) b_values[j] = weight_in_chunk(chunks + j, first + k);
    add_products(a_values + k * M0, b_values, sums);
  }
}

INLINE void multiply(const global a_t* a, const global b_t* b, const Arguments args,
                     const TileOrigin origin, const ThreadCoord coord, const uint own_k,
                     const int depth, const bool aligned, float* sums) {
  uint index = own_k / CHUNK_K;
  NO_UNROLL for (int left = depth - (int)coord.z * CHUNK_K; left > 0;
                 left -= TILE_K, index += LWS_Z) {
    WeightChunk chunks[N0];
    UNROLL for (uint j = 0; j < N0; ++j) {
      const uint x = min(origin.column + column_in_tile(coord.x, j), args.n - 1);
      read_chunk(weight_column(b, args.b, args.n, x), index, chunks + j);
    }
#define QUAD(q) \
  multiply_quad(a, chunks, args, origin.row, 4 * q, aligned ? CHUNK_K : left, aligned, sums)
    QUAD(0), QUAD(1), QUAD(2), QUAD(3);
    // Without a branch, AMD's compiler reads all of several rows at once, and spills.
    if (M0 > 2 && left <= CHUNK_K / 2) break;
    QUAD(4), QUAD(5), QUAD(6), QUAD(7);
    a += TILE_K * k_stride(A_LAYOUT, A_PANEL, args.a);
  }
}
