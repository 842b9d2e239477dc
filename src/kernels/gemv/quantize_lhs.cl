// Rounds A to signed bytes for `dot`. Each chunk of a row is scaled so that its largest value
// becomes 127. A work-item takes one chunk.
//
//   a converted row   | codes: 8 words for each chunk | a ChunkFactors for each chunk |
//
// A word holds its four values in the order 0, 2, 1, 3, as the weights' words do.

#include "common/block_weights.cl"

#define CONVERTERS 256

typedef struct {
  float scale;
  short sums[2];  // Of the codes in each half of the chunk.
} ChunkFactors;

INLINE float4 read_strided_quad(const global a_t* from, const size_t step, const int count,
                                const bool aligned) {
  if (aligned) return read_quad(LHS, from, count, true);
  float values[4];
  UNROLL for (int i = 0; i < 4; ++i) values[i] = i < count ? OF_A(READ1)(from + i * step) : 0;
  return gather_quad(values);
}

kernel void convert_lhs(const global a_t* restrict from, global ushort* restrict to,
                        const PackArguments args) {
  const Batch batch = batch_at(get_group_id(0) / args.blocks, args.inner_batch);
  const uint chunks = CEIL_DIV(args.k, CHUNK_K);
  const size_t first = get_group_id(0) % args.blocks * CONVERTERS;
  from += matrix_offset(args.from, batch);
  to += matrix_offset(args.to, batch);
  const bool aligned = args.from.k_stride == 1 && args.from.aligned;

  NO_UNROLL for (uint own = get_local_id(0); own < CONVERTERS; own += get_local_size(0)) {
    const size_t row = (first + own) / chunks;
    const uint chunk = (first + own) % chunks;
    if (row >= args.extent) break;
    float4 values[CHUNK_K / 4];
    // As bits, so that an infinity or a NaN is the largest, and reaches the result.
    uint4 largest = 0;
    UNROLL for (uint q = 0; q < CHUNK_K / 4; ++q) {
      const uint k = chunk * CHUNK_K + 4 * q;
      const global a_t* quad_start = from + row * args.from.stride + k * args.from.k_stride;
      values[q] = read_strided_quad(quad_start, args.from.k_stride, args.k - k, aligned);
      largest = max(largest, as_uint4(values[q]) & 0x7fffffffu);
    }
    const float most = as_float(max(max(largest.s0, largest.s1), max(largest.s2, largest.s3)));
    const float inverse = most < 0x1p-118f ? 0 : 127 / most;

    global uint* codes = (global uint*)(to + row * args.to.stride);
    int sums[2] = {0, 0};
    UNROLL for (uint q = 0; q < CHUNK_K / 4; ++q) {
      const char4 rounded = convert_char4_sat_rte(values[q] * inverse);
      codes[chunk * 8 + q] = as_uint(rounded.s0213);
      sums[q / 4] += rounded.s0 + rounded.s1 + rounded.s2 + rounded.s3;
    }
    const ChunkFactors factors = {most / 127, {sums[0], sums[1]}};
    ((global ChunkFactors*)(codes + chunks * 8))[chunk] = factors;
  }
}
