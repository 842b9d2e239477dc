// Block-quantised weights on NVIDIA's tensor cores, for up to a few dozen rows, in one launch.
//
//   B   global --(STAGES steps ahead)--> registers --(fragments.cl)-----------> mma.sync
//   A   global --(STAGES steps ahead)--> registers --(to BF16)--> local memory ---^
//
//              warp 0   warp 1  ...
//    slice 0 |        |        |   128 values of k     A slice's warps share its rows of A. The
//    slice 1 |        |        |                       slices are added in local memory at the end.

#define UNROLLS_OUTPUT 0

#include "dequant/lhs.cl"
#include "epilogue/column_output.cl"
#include "epilogue/group_output.cl"
#include "epilogue/reduce_in_kernel.cl"

#if !defined(STAGES) || !defined(A_PANEL)
#error needs STAGES, A_PANEL
#endif

// A line is one row's step in BF16. A slice has two sets of lines, so one barrier a step is enough.
#define LINE_BYTES (2 * STEP_K)
#define SET_BYTES (M0 * LINE_BYTES)
#define OWN_LINES CEIL_DIV(M0, WARPS_ACROSS)

typedef struct {
  StepWeights weights;
  quad_bits_t quads[OWN_LINES];
} Stage;

// Where a line keeps its `piece`-th 16 bytes: shuffled, so that no access conflicts in the banks.
INLINE uint piece_place(const uint line, const uint piece) {
  return line * LINE_BYTES + (piece ^ (piece / 8 | line % 2 * 2)) * 16;
}

INLINE uint own_line(const uint i) { return i * WARPS_ACROSS + own_warp_across(); }

// `a` is at the tile's first row. A warp reads a line at once.
INLINE void read_stage(const global a_t* a, const WeightColumn* columns, const Arguments args,
                       const uint rows, const uint k, const bool aligned, Stage* stage) {
  read_step(columns, k, &stage->weights);
  const uint own_k = k + own_lane() * 4;
  const size_t step = k_stride(A_LAYOUT, A_PANEL, args.a);
  UNROLL for (uint i = 0; i < OWN_LINES; ++i) {
    stage->quads[i] =
        read_quad_bits(a + x_offset(A_LAYOUT, A_PANEL, args.a, own_line(i)) + own_k * step, step,
                       own_line(i) < rows ? (int)(args.k - own_k) : 0, aligned);
  }
}

INLINE void share_lines(const Stage* stage, local uchar* lines) {
  UNROLL for (uint i = 0; i < OWN_LINES; ++i) {
    if (M0 % WARPS_ACROSS == 0 || own_line(i) < M0) {
      *(local uint2*)(lines + piece_place(own_line(i), own_lane() / 2) + own_lane() % 2 * 8) =
          rounded_quad(stage->quads[i]);
    }
  }
  if (WARPS_ACROSS == 1) {
    SYNC_WARP();
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);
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

INLINE void multiply_step(const StepWeights* weights, const local uchar* lines, float* sums) {
  StepScalings scalings;
  find_scalings(weights, &scalings);
  UNROLL for (uint i = 0; i < INSTRUCTIONS; i += 2) {
    uint4 pieces[ROW_BLOCKS];
    UNROLL for (uint block = 0; block < ROW_BLOCKS; ++block) {
      // The sums of rows beyond M0 are dropped, so any line will do for them.
      const uint line = block * 8 + own_lane() / 4;
      pieces[block] =
          *(const local uint4*)(lines + piece_place(M0 % 8 == 0 ? line : min(line, M0 - 1u),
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

// `is_regular`: A is aligned, and the tile's panels are whole.
INLINE void multiply(const global a_t* a, const global uchar* b, const Arguments args,
                     const TileOrigin origin, uint k, const int steps, const bool is_regular,
                     local uchar* lines, float* sums) {
  const uint rows = min(args.m - origin.row, (uint)M0);
  WeightColumn columns[N0];
  own_columns(b, args, origin, is_regular, columns);
  Stage stages[STAGES];
  UNROLL for (int s = 0; s < STAGES; ++s, k += TILE_K) {
    if (s == 0 || s < steps) read_stage(a, columns, args, rows, k, is_regular, stages + s);
  }
  uint set = 0;
  NO_UNROLL for (int left = steps; left > 0; left -= STAGES) {
    UNROLL for (int s = 0; s < STAGES; ++s, k += TILE_K, set ^= SET_BYTES) {
      if (s < left) {
        share_lines(stages + s, lines + set);
        multiply_step(&stages[s].weights, lines + set, sums);
      }
      if (s + STAGES < left) read_stage(a, columns, args, rows, k, is_regular, stages + s);
    }
  }
}

GROUP_KERNEL void dequant_mma(PRODUCT_PARAMETERS) {
  local uint4 memory[SLICES * MAX(2 * SET_BYTES, SLICE_PITCH * 4) / 16];
  ASSERT_FITS(memory);
  const Epilogue epilogue = EPILOGUE;
  const uint group = get_group_id(0);
  const bool split = group >= args.schedule.whole_tiles;
  // The host splits K evenly for this kernel, so a group has one segment.
  const Segment segment = first_segment(args.schedule, group);
  const TileOrigin origin = tile_origin(args.schedule, segment.tile);
  const uint first_k = segment.first_step * TILE_K;
  const int steps = min(segment.steps, CEIL_DIV(args.k - first_k, TILE_K));
  const uint own_k = first_k + own_slice() * STEP_K;
  a += matrix_offset(args.a, origin.batch) + x_offset(A_LAYOUT, A_PANEL, args.a, origin.row);
  b += matrix_offset(args.b, rhs_batch(args, indices, origin.batch));

  float sums[SUMS];
  UNROLL for (uint i = 0; i < SUMS; ++i) sums[i] = 0;
  local uchar* lines = (local uchar*)memory + own_slice() * 2 * SET_BYTES;
  const bool has_whole_panels = args.n % PANEL_COLUMNS == 0 || args.n - origin.column >= TILE_N;
  if (A_LAYOUT == ALONG_K && args.a.aligned && has_whole_panels) {
    multiply(a, b, args, origin, own_k, steps, true, lines, sums);
  } else {
    multiply(a, b, args, origin, own_k, steps, false, lines, sums);
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  stage_sums(sums, (local float*)memory);
  barrier(CLK_LOCAL_MEM_FENCE);
  global float* slot = partials + (split ? slot_offset(args.schedule, group, segment.tile) : 0);
  write_pass((local float*)memory, 0, origin, split, slot, epilogue, args);
  reduce_in_kernel(partials, arrivals, (local uint*)memory, segment.tile, origin, epilogue, args);
}
