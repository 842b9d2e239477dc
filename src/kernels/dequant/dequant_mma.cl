// Block-quantised weights on NVIDIA's tensor cores, for up to a few dozen rows, in one launch.
//
//   B   global --> registers --(unpacked)-----------------> mma.sync
//   A   global --> registers --(rounded)--> local memory ---^
//
// With two STAGES, a step is read while the one before it is multiplied. With one, other warps must
// fill that time, but more of them fit.
//
//              warp 0   warp 1  ...
//    slice 0 |        |        |   128 values of k     The slices take steps in turn, and are added
//    slice 1 |        |        |                       in local memory at the end.

#define UNROLLS_OUTPUT 0

#if M0 <= 2
#include "dequant/integer_steps.cl"
#else
#include "dequant/bf16_steps.cl"
#endif

#include "epilogue/column_output.cl"
#include "epilogue/group_output.cl"
#include "epilogue/reduce_in_kernel.cl"

#if !defined(STAGES) || !defined(A_PANEL)
#error needs STAGES, A_PANEL
#endif

typedef struct {
  StepWeights weights;
  quad_bits_t quads[OWN_LINES];
} Stage;

// `a` is at the tile's first row, and a warp reads a line at once. `is_regular`: A is aligned, and
// all steps and panels are whole.
INLINE void read_stage(const global a_t* a, const WeightColumn* columns, const Arguments args,
                       const uint rows, const uint k, const bool is_regular, Stage* stage) {
  const uint own_k = k + own_lane() * 4;
  const size_t step = k_stride(A_LAYOUT, A_PANEL, args.a);
  UNROLL for (uint i = 0; i < OWN_LINES; ++i) {
    // The sums of rows beyond M are dropped, so any row will do for them.
    const uint row = M0 == 1 ? 0 : min(own_line(i), rows - 1);
    stage->quads[i] = read_quad_bits(a + x_offset(A_LAYOUT, A_PANEL, args.a, row) + own_k * step,
                                     step, is_regular ? 4 : (int)(args.k - own_k), is_regular);
  }
  read_step(columns, k, is_regular, &stage->weights);
}

INLINE void multiply(const global a_t* a, const global uchar* b, const Arguments args,
                     const TileOrigin origin, uint k, const int steps, const bool is_regular,
                     local uchar* memory, float* sums) {
  const uint rows = min(args.m - origin.row, (uint)M0);
  WeightColumn columns[N0];
  own_columns(b, args, origin, is_regular, columns);
  Stage next;
  read_stage(a, columns, args, rows, k, is_regular, &next);
  local uchar* lines = prepare_lines(memory);
  NO_UNROLL for (int left = steps; left > 0; --left) {
    SharedRows shared;
    share_rows(next.quads, lines, left & 1, &shared);
    const StepWeights weights = next.weights;
    k += TILE_K;
    if (STAGES == 2 && left > 1) read_stage(a, columns, args, rows, k, is_regular, &next);
    multiply_step(&weights, &shared, sums);
    if (STAGES == 1 && left > 1) read_stage(a, columns, args, rows, k, is_regular, &next);
  }
}

// What a work-group multiplies. The host splits K evenly for this kernel, so that is one segment.
typedef struct {
  Segment segment;
  TileOrigin origin;
  size_t a_offset;
  size_t b_offset;
} Work;

INLINE Work own_work(const Arguments args, const global int* indices) {
  const uint group = get_group_id(0);
  // A warp takes only a few steps, so the general way would cost it as much as they do.
  if (args.schedule.groups == args.schedule.tiles_n && args.stack == 0) {
    const Work in_one_row = {{group, 0, args.schedule.steps, 0},
                             {{0, 0}, 0, group * TILE_N},
                             args.a.offset,
                             args.b.offset};
    return in_one_row;
  }
  const Segment segment = first_segment(args.schedule, group);
  const TileOrigin origin = tile_origin(args.schedule, segment.tile);
  const Work work = {
      segment, origin,
      matrix_offset(args.a, origin.batch) + x_offset(A_LAYOUT, A_PANEL, args.a, origin.row),
      matrix_offset(args.b, rhs_batch(args, indices, origin.batch))};
  return work;
}

// A small tile's sums have memory of their own, which saves a barrier.
#define SUMS_START (M0 <= 2 ? ALL_LINES_BYTES : 0)

GROUP_KERNEL void dequant_mma(PRODUCT_PARAMETERS) {
  local uint4 memory[MAX(ALL_LINES_BYTES, SUMS_START + SLICES * SLICE_PITCH * 4) / 16];
  ASSERT_FITS(memory);
  const Work work = own_work(args, indices);
  const TileOrigin origin = work.origin;
  const uint own_k = work.segment.first_step * TILE_K + own_slice() * STEP_K;
  a += work.a_offset;
  b += work.b_offset;

  float sums[SUMS];
  UNROLL for (uint i = 0; i < SUMS; ++i) sums[i] = 0;
  if (own_k < args.k) {
    const int steps = min(work.segment.steps, CEIL_DIV(args.k - own_k, TILE_K));
    const bool is_whole = (args.n % PANEL_COLUMNS | args.k % STEP_K) == 0;
    if (A_LAYOUT == ALONG_K && args.a.aligned && is_whole) {
      multiply(a, b, args, origin, own_k, steps, true, (local uchar*)memory, sums);
    } else {
      multiply(a, b, args, origin, own_k, steps, false, (local uchar*)memory, sums);
    }
  }
  finish_sums(sums);

  local float* scratch = (local float*)(memory + SUMS_START / 16);
  if (SUMS_START == 0) barrier(CLK_LOCAL_MEM_FENCE);
  stage_sums(sums, scratch);
  barrier(CLK_LOCAL_MEM_FENCE);
  const Epilogue epilogue = EPILOGUE;
  const uint group = get_group_id(0);
  const bool split = group >= args.schedule.whole_tiles;
  if (M0 <= 2 && !split) {
    if (get_local_id(0) < TILE_M * TILE_N) write_elements(scratch, 0, origin, epilogue, args);
    return;
  }
  const uint tile = work.segment.tile;
  global float* slot = partials + (split ? slot_offset(args.schedule, group, tile) : 0);
  write_pass(scratch, 0, origin, split, slot, epilogue, args);
  reduce_in_kernel(partials, arrivals, (local uint*)memory, tile, origin, epilogue, args);
}
