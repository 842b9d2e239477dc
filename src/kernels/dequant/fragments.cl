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

INLINE uint pair_add(const uint a, const uint b) { return pair_fma(a, 0x3F803F80, b); }

INLINE uint2 rounded_quad(const quad_bits_t bits) {
  const float4 four = quad_from(bits);
  return (uint2)(pair_of(four.s0, four.s1), pair_of(four.s2, four.s3));
}

#define TWICE(half_word) ((half_word)*0x10001u)
// In BF16, this is 128. Up to seven bits set into it make 128 + those bits, exactly.
#define BF16_128 0x4300u
#define BF16_SIGN 0x8000u

// Bytes 0 and 2, less 128. An eighth bit does not fit, so it picks what is subtracted: 128 or 256.
INLINE uint centred_bytes(const uint bytes, const uint flip) {
  return pair_add(masked(bytes, TWICE(0x7F), TWICE(BF16_128)),
                  masked(bytes, TWICE(0x80), TWICE((BF16_SIGN | BF16_128 | 0x80) ^ flip)));
}

// The codes of weights 2j and 2j + 1, less MIDDLE_CODE. That is exact, so what the scale rounds is
// never much larger than the weights themselves.
INLINE uint centred_pair(const WeightChunk* chunk, const uint j) {
  const uint word = chunk->low[j * LOW_BITS / 16];
#if HAS_TABLE
  const uint picks = (j % 2 * 2 + j / 2 % 2) * 0x101 + 0x400;
  return centred_bytes(picked_bytes(table_entries(word), table_entries(word >> 16), picks), 0x80);
#else
  const uint low = shifted_to(word, LOW_BITS, 2 * j, 0);
  if (LOW_BITS == 8) return centred_bytes(low, CODE_FLIP);
  uint pair = masked(low, TWICE((1u << LOW_BITS) - 1), TWICE(BF16_128));
  if (HIGH_BITS != 0) {
    pair = masked(shifted_to(chunk->high[j * HIGH_BITS / 16], HIGH_BITS, 2 * j, LOW_BITS),
                  TWICE(((1u << HIGH_BITS) - 1) << LOW_BITS), pair);
  }
  return pair_add(pair, TWICE(BF16_SIGN | BF16_128 | MIDDLE_CODE));
#endif
}

// A step's factors, each as a pair.
typedef struct {
  uint scale[N0][GROUPS];
  uint offset[N0][GROUPS];
} StepScalings;

INLINE void find_scalings(const StepWeights* weights, StepScalings* scalings) {
  const bool is_centred =
      MIN_SIGN == 0 && !HAS_ZERO_POINTS && (HAS_TABLE || CODE_ZERO == MIDDLE_CODE);
  UNROLL for (uint j = 0; j < N0; ++j) {
    UNROLL for (uint group = 0; group < GROUPS; ++group) {
      const Scaling scaling = scaling_from(weights->chunks[j].factors[group], MIDDLE_CODE);
      scalings->scale[j][group] = pair_of(scaling.scale, scaling.scale);
      scalings->offset[j][group] =
          is_centred ? TWICE(BF16_SIGN) : pair_of(scaling.offset, scaling.offset);
    }
  }
}

// The four registers that the i-th instruction takes for one panel.
INLINE void make_fragment(const StepWeights* weights, const StepScalings* scalings,
                          const uint panel, const uint i, uint* fragment) {
  UNROLL for (uint at = 0; at < 4; ++at) {
    const uint j = 2 * panel + at % 2;
    const uint group = 4 * i / GROUP_K;
    fragment[at] = pair_fma(centred_pair(weights->chunks + j, 2 * i + at / 2),
                            scalings->scale[j][group], scalings->offset[j][group]);
  }
}
