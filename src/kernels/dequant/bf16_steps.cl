// A step of `dequant_mma` in BF16. A slice's warps share its rows of A, and each rounds a few.

#include "dequant/fragments.cl"

// A line is one row's step. A slice has two sets of lines, so one barrier a step is enough.
#define LINE_BYTES (2 * STEP_K)
#define SET_BYTES (M0 * LINE_BYTES)
#define ALL_LINES_BYTES (SLICES * 2 * SET_BYTES)
#define OWN_LINES CEIL_DIV(M0, WARPS_ACROSS)

// Where a line keeps its `piece`-th 16 bytes: shuffled, so that no access conflicts in the banks.
INLINE uint piece_place(const uint line, const uint piece) {
  return line * LINE_BYTES + (piece ^ (piece / 8 | line % 2 * 2)) * 16;
}

INLINE uint own_line(const uint i) { return i * WARPS_ACROSS + own_warp_across(); }

INLINE local uchar* prepare_lines(local uchar* memory) {
  return memory + own_slice() * 2 * SET_BYTES;
}

typedef struct {
  const local uchar* lines;
} SharedRows;

INLINE void share_rows(const quad_bits_t* quads, local uchar* lines, const uint parity,
                       SharedRows* shared) {
  lines += parity * SET_BYTES;
  shared->lines = lines;
  UNROLL for (uint i = 0; i < OWN_LINES; ++i) {
    if (M0 % WARPS_ACROSS == 0 || own_line(i) < M0) {
      *(local uint2*)(lines + piece_place(own_line(i), own_lane() / 2) + own_lane() % 2 * 8) =
          rounded_quad(quads[i]);
    }
  }
}

INLINE void sync_slice(void) {
  if (WARPS_ACROSS == 1) {
    SYNC_WARP();
  } else if (SLICES == 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
  } else {
    __asm__ volatile("bar.sync %0, %1;" ::"r"(own_slice() + 1), "n"(32 * WARPS_ACROSS) : "memory");
  }
}

INLINE void multiply_fragment(const uint* weights, const uint2 activations, float* sums) {
  __asm__(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(weights[0]), "r"(weights[1]), "r"(weights[2]), "r"(weights[3]), "r"(activations.s0),
        "r"(activations.s1));
}

INLINE void multiply_step(const StepWeights* weights, const SharedRows* shared, float* sums) {
  sync_slice();
  StepScalings scalings;
  find_scalings(weights, &scalings);
  UNROLL for (uint i = 0; i < INSTRUCTIONS; i += 2) {
    uint4 pieces[ROW_BLOCKS];
    UNROLL for (uint block = 0; block < ROW_BLOCKS; ++block) {
      // The sums of rows beyond M0 are dropped, so any line will do for them.
      const uint line = block * 8 + own_lane() / 4;
      pieces[block] =
          *(const local uint4*)(shared->lines + piece_place(M0 % 8 == 0 ? line : min(line, M0 - 1u),
                                                            own_lane() % 4 * 4 + i / 2));
    }
    UNROLL for (uint at = 0; at < 2 * WARP_PANELS; ++at) {
      const uint panel = at % WARP_PANELS;
      uint fragment[4];
      make_fragment(weights, &scalings, panel, i + at / WARP_PANELS, fragment);
      UNROLL for (uint block = 0; block < ROW_BLOCKS; ++block) {
        multiply_fragment(fragment, at < WARP_PANELS ? pieces[block].lo : pieces[block].hi,
                          SUMS_OF(sums, panel, block));
      }
    }
  }
}
