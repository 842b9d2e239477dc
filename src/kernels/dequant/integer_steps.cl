// A step of `dequant_mma` for one or two rows, which never dequantises a weight. The codes are
// multiplied as they are, and the factors go on the sums: that takes a third of the instructions.
//
// A row's step becomes 16-bit integers with one scale, split into a low and a high byte. The
// instruction's eight columns keep the bytes and the chunks apart, since all else is zeros:
//
//              column  0     1     2     3     4     5     6     7
//    k of chunk 0      low   high  .     .     .     .     .     .
//    k of chunk 1      .     .     low   high  .     .     .     .
//        ...
//
// So each lane receives the sums of just the chunks that it read, and has their factors at hand.

#include "dequant/lhs.cl"
#include "dequant/steps.cl"

// A line is one row's step: 32 bytes for each of those columns. Each warp has its own lines, with
// one column's zeros after each.
#define COLUMN_BYTES CHUNK_K
#define LINE_BYTES (9 * COLUMN_BYTES)
#define ALL_LINES_BYTES (THREADS / 32 * M0 * LINE_BYTES)
#define OWN_LINES M0

#define FOUR_TIMES(byte) ((byte)*0x01010101u)
// The instruction takes signed bytes, so 8-bit codes go in less this.
#define CODE_ORIGIN (LOW_BITS == 8 ? 128 : 0)
#define HAS_OFFSETS (MIN_SIGN != 0 || HAS_ZERO_POINTS || (!HAS_TABLE && CODE_ZERO != CODE_ORIGIN))

INLINE uint own_line(const uint i) { return i; }

INLINE local uchar* prepare_lines(local uchar* memory) {
  local uchar* lines = memory + own_warp() * M0 * LINE_BYTES;
  UNROLL for (uint i = 0; i < M0; ++i) lines[i * LINE_BYTES + 8 * COLUMN_BYTES + own_lane()] = 0;
  return lines;
}

// Gives the scale, which is NaN if any activation is not finite.
INLINE float quantize_line(const float4 four, local uchar* line) {
  // A sum, unlike a maximum, keeps a NaN. The last term keeps the scale a normal number.
  const float bound = fabs(four.s0) + fabs(four.s1) + fabs(four.s2) + fabs(four.s3) + 1e-33f;
  uint largest;
  __asm__ volatile("redux.sync.max.u32 %0, %1, 0xffffffff;" : "=r"(largest) : "r"(as_uint(bound)));
  // Powers of two, so that small integers stay exact. These bring the largest just under 2^14.
  const uint exponent = largest & 0x7F800000;
  const float scale = as_float(exponent) * 0x1p-13f + 0 * as_float(largest);
  const float inverse = as_float(((2 * 127 + 13u) << 23) - exponent);
  // Adding 1.5 * 2^23 leaves the rounded integer in the low bits. The 128 makes its low byte
  // signed.
  const uint4 bits = as_uint4(four * inverse + (0x1.8p23f + 128));
  const uint even = picked_bytes(bits.s0, bits.s2, 0x5140);
  const uint odd = picked_bytes(bits.s1, bits.s3, 0x5140);
  local uint* to = (local uint*)(line + own_lane() / 8 * 2 * COLUMN_BYTES) + own_lane() % 8;
  to[0] = picked_bytes(even, odd, 0x5410) ^ FOUR_TIMES(0x80);
  to[COLUMN_BYTES / 4] = picked_bytes(even, odd, 0x7632);
  return scale;
}

// The codes of weights 4t to 4t + 3, as they are ordered in a word.
INLINE uint code_quad(const WeightChunk* chunk, const uint t) {
  const uint word = chunk->low[t * LOW_BITS / 8];
#if HAS_TABLE
  return picked_bytes(table_entries(word), table_entries(word >> 16), 0x6420 + t % 2 * 0x1111);
#else
  if (LOW_BITS == 8) return word ^ FOUR_TIMES(0x80 ^ CODE_FLIP);
  const uint low = shifted_to(word, LOW_BITS, 4 * t, 0) & FOUR_TIMES((1u << LOW_BITS) - 1);
  if (HIGH_BITS == 0) return low;
  return masked(shifted_to(chunk->high[t * HIGH_BITS / 8], HIGH_BITS, 4 * t, LOW_BITS),
                FOUR_TIMES(((1u << HIGH_BITS) - 1) << LOW_BITS), low);
#endif
}

// Gives a group's sum of codes times integers, for each of the lane's two columns in a panel.
INLINE float2 multiply_group(const uint* first, const uint* second, const uint* activations,
                             const uint group) {
  int sums[4] = {0, 0, 0, 0};
  UNROLL for (uint t = group * GROUP_K / 4; t < (group + 1) * GROUP_K / 4; t += 2) {
    __asm__(
        "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(first[t]), "r"(second[t]), "r"(first[t + 1]), "r"(second[t + 1]), "r"(activations[t]),
          "r"(activations[t + 1]));
  }
  return (float2)(sums[0] + 256 * sums[1], sums[2] + 256 * sums[3]);
}

typedef struct {
  const local uchar* lines;
  float scales[M0];
} SharedRows;

INLINE void share_rows(const quad_bits_t* quads, local uchar* lines, const uint parity,
                       SharedRows* shared) {
  shared->lines = lines;
  SYNC_WARP();
  UNROLL for (uint i = 0; i < M0; ++i) {
    shared->scales[i] = quantize_line(quad_from(quads[i]), lines + i * LINE_BYTES);
  }
}

INLINE void multiply_step(const StepWeights* weights, const SharedRows* shared, float* sums) {
  SYNC_WARP();
  const uint own = own_lane() / 8 == own_lane() % 4 ? own_lane() / 4 : 8;
  uint activations[M0][8], ones[8];
  float totals[M0][GROUPS];  // Of the activations, for the offsets.
  UNROLL for (uint t = 0; t < 8; ++t) ones[t] = FOUR_TIMES(1);
  UNROLL for (uint i = 0; i < M0; ++i) {
    const local uint4* from =
        (const local uint4*)(shared->lines + i * LINE_BYTES + own * COLUMN_BYTES);
    vstore8((uint8)(from[0], from[1]), 0, activations[i]);
    UNROLL for (uint group = 0; group < GROUPS; ++group) {
      totals[i][group] = HAS_OFFSETS ? multiply_group(ones, ones, activations[i], group).s0 : 0;
    }
  }
  UNROLL for (uint panel = 0; panel < WARP_PANELS; ++panel) {
    const WeightChunk* chunks = weights->chunks + 2 * panel;
    uint codes[2][8];
    UNROLL for (uint at = 0; at < 16; ++at) codes[at / 8][at % 8] =
        code_quad(chunks + at / 8, at % 8);
    UNROLL for (uint group = 0; group < GROUPS; ++group) {
      const Scaling first = scaling_from(chunks[0].factors[group], CODE_ORIGIN);
      const Scaling second = scaling_from(chunks[1].factors[group], CODE_ORIGIN);
      UNROLL for (uint i = 0; i < M0; ++i) {
        float2 sum = (float2)(first.scale, second.scale) *
                     multiply_group(codes[0], codes[1], activations[i], group);
        if (HAS_OFFSETS) sum += (float2)(first.offset, second.offset) * totals[i][group];
        SUMS_OF(sums, panel, 0)[i] += shared->scales[i] * sum.s0;
        SUMS_OF(sums, panel, 0)[2 + i] += shared->scales[i] * sum.s1;
      }
    }
  }
}

// Adds up the four lanes of each column.
INLINE void finish_sums(float* sums) {
  UNROLL for (uint distance = 1; distance < 4; distance *= 2) {
    UNROLL for (uint i = 0; i < SUMS; i += 3 - M0) {
      float other;
      __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;"
                       : "=f"(other)
                       : "f"(sums[i]), "r"(distance));
      sums[i] += other;
    }
  }
}
