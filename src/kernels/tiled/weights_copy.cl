// Brings a tile of block-quantised weights to local memory as floats, [k][x]. A work-item reads
// octets, and dequantises them once the previous tile has been multiplied.

#include "common/block_weights.cl"
#include "common/group.cl"

#define TILE_OCTETS (TILE_N * TILE_K / 8)
#define OWN_OCTETS CEIL_DIV(TILE_OCTETS, THREADS)

// Neighbouring work-items take neighbouring columns.
INLINE uint octet_x(const uint i) { return ((uint)get_local_id(0) + i * THREADS) % TILE_N; }
INLINE uint octet_k(const uint i) { return ((uint)get_local_id(0) + i * THREADS) / TILE_N * 8; }

// Beyond the padded K, it repeats the last weights. A is zero there.
INLINE uint octet_in_matrix(const Arguments args, const uint first_k, const uint i) {
  return min(first_k + octet_k(i), (uint)args.b.k_stride - 8);
}

INLINE void fetch_weights(const global b_t* b, const Arguments args, const uint first_x,
                          const uint first_k, Octet* staged) {
  UNROLL for (uint i = 0; i < OWN_OCTETS; ++i) {
    const uint x = min(first_x + octet_x(i), args.n - 1);
    staged[i] = read_octet(weight_column(b, args.b, args.n, x), octet_in_matrix(args, first_k, i));
  }
}

INLINE void store_weights(const Octet* staged, const Arguments args, const uint first_k,
                          local float* tile) {
  UNROLL for (uint i = 0; i < OWN_OCTETS; ++i) {
    if (TILE_OCTETS % THREADS != 0 && octet_k(i) >= TILE_K) continue;
    UNROLL for (uint k = 0; k < 8; ++k) {
      tile[(octet_k(i) + k) * TILE_N + octet_x(i)] =
          weight_in_octet(staged[i], octet_in_matrix(args, first_k, i), k);
    }
  }
}
