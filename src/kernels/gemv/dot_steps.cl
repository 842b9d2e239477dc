// The main loop of `dot`. The codes of A and of the weights meet in the integer dot product, four
// at a time, and the factors are applied to the sums of each group:
//
//   Σ (s·a)·(scale·code + offset)  =  s·(scale·Σ a·code + offset·Σ a)

#include "common/dot_product.cl"
#include "common/quad_layout.cl"
#include "gemv/quantize_lhs.cl"

#define SLICE_K CHUNK_K
// Codes of 8 bits are centred, so that all fit in signed bytes.
#define CODE_ORIGIN (CODE_BITS == 8 ? 128 : 0)

INLINE uint four_fields(const uint* words, const uint bits, const uint index) {
  return words[index * bits / 8] >> (index * bits % 8) & ((1u << bits) - 1) * FOUR_ONES;
}

// The `index`-th four codes of a chunk, as signed bytes.
INLINE uint four_codes(const WeightChunk* chunk, const uint index) {
  uint codes = four_fields(chunk->low, LOW_BITS, index);
#if HAS_TABLE
  return as_uint(
      shuffle(as_uchar16((uint4)(TABLE_0, TABLE_1, TABLE_2, TABLE_3)), as_uchar4(codes)));
#else
  if (HIGH_BITS != 0) codes |= four_fields(chunk->high, HIGH_BITS, index) << LOW_BITS;
  return codes ^ (CODE_FLIP ^ CODE_ORIGIN) * FOUR_ONES;
#endif
}

INLINE void multiply_chunks(const global uint* const* rows, const WeightChunk* chunks,
                            const uint index, const uint count, float* sums) {
  UNROLL for (uint group = 0; group < GROUPS; ++group) {
    uint codes[N0][GROUP_K / 4];
    Scaling scalings[N0];
    UNROLL for (uint j = 0; j < N0; ++j) {
      scalings[j] = scaling_from(chunks[j].factors[group], CODE_ORIGIN);
      UNROLL for (uint w = 0; w < GROUP_K / 4; ++w) {
        codes[j][w] = four_codes(chunks + j, group * GROUP_K / 4 + w);
      }
    }
    UNROLL for (uint i = 0; i < M0; ++i) {
      uint own[GROUP_K / 4];
      UNROLL for (uint w = 0; w < GROUP_K / 4; w += 4) {
        const uint4 four = *(const global uint4*)(rows[i] + index * 8 + group * 4 + w);
        own[w] = four.s0, own[w + 1] = four.s1, own[w + 2] = four.s2, own[w + 3] = four.s3;
      }
      const ChunkFactors factors = ((const global ChunkFactors*)(rows[i] + count * 8))[index];
      const float own_sum = GROUPS == 2 ? factors.sums[group] : factors.sums[0] + factors.sums[1];
      UNROLL for (uint j = 0; j < N0; ++j) {
        uint dots = 0;
        UNROLL for (uint w = 0; w < GROUP_K / 4; ++w)
            add_dot(own[w], true, codes[j][w], true, &dots);
        sums[i * N0 + j] +=
            factors.scale * (scalings[j].scale * as_int(dots) + scalings[j].offset * own_sum);
      }
    }
  }
}

INLINE void multiply(const global a_t* a, const global b_t* b, const Arguments args,
                     const TileOrigin origin, const ThreadCoord coord, const uint own_k,
                     const int depth, float* sums) {
  // A converted operand's offsets and strides count pairs of bytes.
  const global ushort* matrix = (const global ushort*)a + matrix_offset(args.a, origin.batch);
  const global uint* rows[M0];
  UNROLL for (uint i = 0; i < M0; ++i) {
    rows[i] = (const global uint*)(matrix + min(origin.row + i, args.m - 1) * args.a.stride);
  }
  uint index = own_k / CHUNK_K;
  NO_UNROLL for (int left = depth - (int)coord.z * CHUNK_K; left > 0;
                 left -= TILE_K, index += LWS_Z) {
    WeightChunk chunks[N0];
    UNROLL for (uint j = 0; j < N0; ++j) {
      const uint x = min(origin.column + column_in_tile(coord.x, j), args.n - 1);
      read_chunk(weight_column(b, args.b, args.n, x), index, chunks + j);
    }
    multiply_chunks(rows, chunks, index, CEIL_DIV(args.k, CHUNK_K), sums);
  }
}
