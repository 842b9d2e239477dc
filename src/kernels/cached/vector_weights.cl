// Block-quantised weights for `cached`, a vector of columns at a time.

#include "cached/vector_input.cl"
#define COLUMN_LANES VECTOR
#include "common/block_weights.cl"

// How far ahead of a chunk its panel is prefetched, in bytes.
#define PREFETCHED 2048

// In a narrow last panel, the lanes beyond N read the bytes that follow. Their sums are unused.
INLINE WeightColumn weight_vector(const global b_t* b, const Arguments args, const uint column) {
  return weight_column(b, args.b, args.n, min(column, (args.n - 1) / VECTOR * VECTOR));
}

INLINE void read_and_prefetch_chunk(const WeightColumn column, const uint index,
                                    WeightChunk* chunk) {
  UNROLL for (uint line = 0; line < CEIL_DIV(VECTOR * LOW_BITS * 4, 64); ++line) {
    PREFETCH(low_piece(column, index, line % PIECES) + PREFETCHED + line / PIECES * 64);
  }
  read_chunk(column, index, chunk);
}

// Dequantises `depth` x `columns` weights into strips of [K0][N0].
INLINE void dequantize_strips(const global b_t* b, const Arguments args, const uint first_column,
                              const uint columns, const uint first_k, const uint depth,
                              Lanes* strips) {
  for (uint v = 0; v < CEIL_DIV(columns, N0) * VECTORS; ++v) {
    const WeightColumn column = weight_vector(b, args, first_column + v * VECTOR);
    for (uint k = 0; k < depth; k += CHUNK_K) {
      WeightChunk chunk;
      read_and_prefetch_chunk(column, (first_k + k) / CHUNK_K, &chunk);
      UNROLL for (uint i = 0; i < CHUNK_K; ++i) STRIP_VECTOR(k + i, v).whole =
          weight_in_chunk(&chunk, i);
    }
  }
}

// Multiplies weights as they are dequantised, for one block of rows. `a` is [M0][K0], padded with
// zeros.
INLINE void multiply_weights(const float* a, const global b_t* b, const Arguments args,
                             const uint first_column, const uint first_k, const uint depth,
                             vector_t* products) {
  // Separate sums for neighbouring values of k, so that one addition need not wait for another.
#define WAYS (M0 == 1 ? 4 : M0 <= 4 ? 2 : 1)
  UNROLL for (uint v = 0; v < VECTORS; ++v) {
    const WeightColumn column = weight_vector(b, args, first_column + v * VECTOR);
    vector_t sums[M0 * WAYS];
    UNROLL for (uint i = 0; i < M0 * WAYS; ++i) sums[i] = 0;
    NO_UNROLL for (uint first = 0; first < depth; first += CHUNK_K) {
      WeightChunk chunk;
      read_and_prefetch_chunk(column, (first_k + first) / CHUNK_K, &chunk);
      const float* own = a + first;
      UNROLL for (uint k = 0; k < CHUNK_K; ++k) {
        const vector_t weights = weight_in_chunk(&chunk, k);
        UNROLL for (uint i = 0; i < M0; ++i) sums[k % WAYS * M0 + i] += own[i * K0 + k] * weights;
      }
    }
    UNROLL for (uint i = 0; i < M0 * WAYS; ++i) products[i % M0 * VECTORS + v] += sums[i];
  }
}
