// Turns weights and activations into BF16 operands. BF16 has F32's range, so nothing overflows.
// The i-th of a step's eight instructions takes weights 4i to 4i + 3 of every chunk.

#include "dequant/lhs.cl"
#include "dequant/steps.cl"

#define INSTRUCTIONS 8

// A pair is two BF16 values in a word.
INLINE uint pair_of(const float low, const float high) {
  uint pair;
  __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

INLINE uint pair_fma(const uint a, const uint b, const uint c) {
  uint pair;
  __asm__("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(pair) : "r"(a), "r"(b), "r"(c));
  return pair;
}

#define TWICE(half_word) ((half_word)*0x10001u)
#define BF16_SIGN 0x8000u
#define BF16_POWER(exponent) ((uint)(127 + (exponent)) << 7)

INLINE uint pair_times(const uint a, const uint b) { return pair_fma(a, b, TWICE(BF16_SIGN)); }

INLINE uint2 rounded_quad(const quad_bits_t bits) {
  const float4 four = quad_from(bits);
  return (uint2)(pair_of(four.s0, four.s1), pair_of(four.s2, four.s3));
}

// A byte, read as a BF16, is the byte times 2^-133. So a mask alone makes a number of a code, and
// it stays where it lies in its byte, at this bit.
INLINE uint code_place(const uint j) {
  return HAS_TABLE || HIGH_BITS != 0 ? 0 : j / 2 * LOW_BITS % 8;
}

// The codes of weights 2j and 2j + 1. Signed ones are made unsigned.
INLINE uint code_pair(const WeightChunk* chunk, const uint j) {
  const uint word = chunk->low[j * LOW_BITS / 16];
#if HAS_TABLE
  const uint picks = (j % 2 * 2 + j / 2 % 2) * 0x101 + 0x400;
  return masked(picked_bytes(table_entries(word), table_entries(word >> 16), picks), TWICE(0xFF),
                TWICE(0x80));
#else
  const uint at = code_place(j);
  const uint low = masked(shifted_to(word, LOW_BITS, 2 * j, at),
                          TWICE(((1u << LOW_BITS) - 1) << at), TWICE(CODE_FLIP));
  if (HIGH_BITS == 0) return low;
  return masked(shifted_to(chunk->high[j * HIGH_BITS / 16], HIGH_BITS, 2 * j, LOW_BITS),
                TWICE(((1u << HIGH_BITS) - 1) << LOW_BITS), low);
#endif
}

// Codes are taken from their middle, exactly, so that what is rounded is never much larger than the
// weights themselves.
#define MIDDLE_BIT (HAS_TABLE ? 7 : CODE_BITS - 1)
#define IS_CENTRED \
  (MIN_SIGN == 0 && !HAS_ZERO_POINTS && (HAS_TABLE || CODE_ZERO == 1 << MIDDLE_BIT))
// Where the middle means zero, the multiply-add that scales a code centres it too. The largest F16
// scale leaves room for only 2^104 of the 2^133, and the sums make up the rest.
#define TAKES_ONE_FMA (IS_CENTRED && SCALE_BYTES == 2)
#define SUM_FACTOR (TAKES_ONE_FMA ? 0x1p29f : 1.0f)

// A step's factors, each as a pair.
typedef struct {
  uint scale[N0][GROUPS];
  uint offset[N0][GROUPS];
} StepScalings;

INLINE void find_scalings(const StepWeights* weights, StepScalings* scalings) {
  UNROLL for (uint j = 0; j < N0; ++j) {
    UNROLL for (uint group = 0; group < GROUPS; ++group) {
      const Scaling scaling = scaling_from(weights->chunks[j].factors[group], 1 << MIDDLE_BIT);
      const float scale = scaling.scale * (TAKES_ONE_FMA ? 0x1p104f : 0x1p7f);
      const uint scales = pair_of(scale, scale);
      scalings->scale[j][group] = scales;
      scalings->offset[j][group] = TAKES_ONE_FMA
                                       ? pair_times(scales, TWICE(BF16_SIGN | 1 << MIDDLE_BIT))
                                   : IS_CENTRED ? TWICE(BF16_SIGN)
                                                : pair_of(scaling.offset, scaling.offset);
    }
  }
}

INLINE uint weight_pair(const WeightChunk* chunk, const uint j, uint scale, const uint offset) {
  const int at = code_place(j);
  uint codes = code_pair(chunk, j);
  if (!TAKES_ONE_FMA) {
    // (code - middle) * 2^-7
    codes =
        pair_fma(codes, TWICE(BF16_POWER(126 - at)), TWICE(BF16_SIGN | BF16_POWER(MIDDLE_BIT - 7)));
  } else if (at != 0) {
    scale = pair_times(scale, TWICE(BF16_POWER(-at)));
  }
  return pair_fma(codes, scale, offset);
}

// The four registers that the i-th instruction takes for one panel.
INLINE void make_fragment(const StepWeights* weights, const StepScalings* scalings,
                          const uint panel, const uint i, uint* fragment) {
  UNROLL for (uint at = 0; at < 4; ++at) {
    const uint j = 2 * panel + at % 2;
    const uint group = 4 * i / GROUP_K;
    fragment[at] = weight_pair(weights->chunks + j, 2 * i + at / 2, scalings->scale[j][group],
                               scalings->offset[j][group]);
  }
}

INLINE void finish_sums(float* sums) {
  UNROLL for (uint i = 0; i < SUMS; ++i) sums[i] *= SUM_FACTOR;
}
