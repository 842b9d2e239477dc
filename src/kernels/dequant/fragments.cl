// Turns block-quantised weights into BF16 operands for the tensor cores, without leaving registers.
//
// The product is transposed: a panel's 16 columns are the instruction's 16 rows, and the rows of A
// are its columns, eight at a time. So a few rows waste little. A warp takes 128 values of k a
// step:
//
//                  chunk 0   chunk 1   chunk 2   chunk 3
//    columns 0, 8  lane 0    lane 1    lane 2    lane 3      A lane reads its chunks whole. The
//    i-th columns 1, 9  lane 4    lane 5    lane 6    lane 7      of eight instructions takes
//    weights
//        ...                                                 4i to 4i + 3 of every chunk.
//
// The order of k does not matter to a sum, as long as A follows it. BF16 has F32's range, so no
// activation overflows. A warp has N0 / 2 panels, and a group is WARPS_ACROSS by SLICES warps.

#define SLICES (LWS_Z / 4)
#define PASS_PITCH (TILE_N + 4)  // The 4 spreads a warp's stores over the banks.

#include "common/block_weights.cl"
#include "common/ptx.cl"
#include "epilogue/pass.cl"

#define WARPS_ACROSS (LWS_X / 8)
#define STEP_K (4 * CHUNK_K)
#define INSTRUCTIONS 8
#define WARP_PANELS (N0 / 2)
#define ROW_BLOCKS CEIL_DIV(M0, 8)
#define SUMS (WARP_PANELS * ROW_BLOCKS * 4)
#define SUMS_OF(sums, panel, row_block) ((sums) + ((panel)*ROW_BLOCKS + (row_block)) * 4)

INLINE uint own_lane(void) { return (uint)get_local_id(0) % 32; }
INLINE uint own_warp_across(void) { return (uint)get_local_id(0) / 32 % WARPS_ACROSS; }
INLINE uint own_slice(void) { return SLICES == 1 ? 0 : (uint)get_local_id(0) / 32 / WARPS_ACROSS; }
INLINE uint own_column(const uint j) { return (own_warp_across() * N0 + j) * 8 + own_lane() / 4; }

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

// (value & mask) ^ flip. The compiler would spend two instructions on two constants.
INLINE uint masked(const uint value, const uint mask, const uint flip) {
  uint bits;
  __asm__("lop3.b32 %0, %1, %2, %3, 0x6a;" : "=r"(bits) : "r"(value), "r"(mask), "r"(flip));
  return bits;
}

// Each of the four low nibbles of `picks` takes one of the eight bytes.
INLINE uint picked_bytes(const uint low, const uint high, const uint picks) {
  uint bytes;
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(low), "r"(high), "r"(picks));
  return bytes;
}

#define TWICE(half_word) ((half_word)*0x10001u)
// In BF16, this is 128. Up to seven bits set into it make 128 + those bits, exactly.
#define BF16_128 0x4300u
#define BF16_SIGN 0x8000u
#define MIDDLE_CODE (1u << (CODE_BITS - 1))

// Bytes 0 and 2, less 128. An eighth bit does not fit, so it picks what is subtracted: 128 or 256.
INLINE uint centred_bytes(const uint bytes, const uint flip) {
  return pair_add(masked(bytes, TWICE(0x7F), TWICE(BF16_128)),
                  masked(bytes, TWICE(0x80), TWICE((BF16_SIGN | BF16_128 | 0x80) ^ flip)));
}

#if HAS_TABLE
// The signed entries for the four low nibbles.
INLINE uint table_entries(const uint codes) {
  const uint within = codes & 0x7777;
  return picked_bytes(picked_bytes(TABLE_0, TABLE_1, within),
                      picked_bytes(TABLE_2, TABLE_3, within), masked(codes >> 1, 0x4444, 0x3210));
}
#endif

// The codes of weights 2j and 2j + 1, less MIDDLE_CODE. That is exact, so what the scale rounds is
// never much larger than the weights themselves.
INLINE uint centred_pair(const WeightChunk* chunk, const uint j) {
  const uint word = chunk->low[j * LOW_BITS / 16];
#if HAS_TABLE
  const uint picks = j % 4 * 0x101 + 0x400;
  return centred_bytes(picked_bytes(table_entries(word), table_entries(word >> 16), picks), 0x80);
#else
  const uint low = word >> (j * LOW_BITS % 16);
  if (LOW_BITS == 8) return centred_bytes(low, CODE_FLIP);
  uint pair = masked(low, TWICE((1u << LOW_BITS) - 1), TWICE(BF16_128));
  if (HIGH_BITS != 0) {
    const uint high = chunk->high[j * HIGH_BITS / 16];
    const uint at = j * HIGH_BITS % 16;
    pair = masked(at > LOW_BITS ? high >> (at - LOW_BITS) : high << (LOW_BITS - at),
                  TWICE(((1u << HIGH_BITS) - 1) << LOW_BITS), pair);
  }
  return pair_add(pair, TWICE(BF16_SIGN | BF16_128 | MIDDLE_CODE));
#endif
}

// A work-item's weights for one step.
typedef struct {
  WeightChunk chunks[N0];
} StepWeights;

// Their factors, each as a pair.
typedef struct {
  uint scale[N0][GROUPS];
  uint offset[N0][GROUPS];
} StepScalings;

// If the tile is known to hold no narrow panel, most addresses differ only by constants.
INLINE void own_columns(const global uchar* b, const Arguments args, const TileOrigin origin,
                        const bool has_whole_panels, WeightColumn* columns) {
  UNROLL for (uint j = 0; j < N0; ++j) {
    // Past N, the last panel is repeated.
    const uint first =
        min(origin.column + (own_warp_across() * WARP_PANELS + j / 2) * PANEL_COLUMNS,
            (args.n - 1) / PANEL_COLUMNS * PANEL_COLUMNS);
    columns[j] = weight_column(b, args.b, args.n, first);
    columns[j].seat = j % 2 * 8 + own_lane() / 4;
    if (has_whole_panels) {
      columns[j].width = PANEL_COLUMNS;
    } else {
      columns[j].seat = min(columns[j].seat, columns[j].width - 1);
    }
  }
}

// Past K, the last chunk is repeated, and meets zeros in A.
INLINE void read_step(const WeightColumn* columns, const uint k, StepWeights* weights) {
  const uint chunk = min(k / CHUNK_K + own_lane() % 4, columns[0].depth / CHUNK_K - 1);
  UNROLL for (uint j = 0; j < N0; ++j) read_chunk(columns[j], chunk, weights->chunks + j);
}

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

// There is one pass, with every row.
INLINE uint row_in_pass(const uint pass, const uint line) { return line; }

INLINE void stage_sums(const float* sums, local float* scratch) {
  scratch += own_slice() * SLICE_PITCH;
  UNROLL for (uint j = 0; j < N0; ++j) {
    UNROLL for (uint i = 0; i < 2 * ROW_BLOCKS; ++i) {
      const uint row = i / 2 * 8 + own_lane() % 4 * 2 + i % 2;
      if (M0 % 8 == 0 || row < M0) {
        scratch[row * PASS_PITCH + own_column(j)] = SUMS_OF(sums, j / 2, i / 2)[j % 2 * 2 + i % 2];
      }
    }
  }
}
