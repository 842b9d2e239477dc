// 16-bit floats and bytes on NVIDIA's tensor cores: the kernels `mma` and `wgmma`.
//
//   global --(cp.async, AHEAD tiles ahead)--> local --(mma.cl or wgmma.cl)--> sums in registers
//
//   a stage   | TILE_M lines of A | TILE_N lines of B | tails of A | tails of B |
//
// Local memory holds STAGES of those. A line is 128 bytes of K (see lines.cl). At the end, the same
// memory carries the sums to C.

#include "tensor_core/fragment_layout.cl"
#include "tensor_core/shifted_output.cl"
// These need the two above.
#include "epilogue/group_output.cl"
#include "epilogue/reduce_in_kernel.cl"
#include "tensor_core/line_copy.cl"
#include "tensor_core/line_sums.cl"
#include "tensor_core/realign.cl"
#if A_CONVERTED
#include "tensor_core/convert_lhs.cl"
#endif
#if WGMMA
#include "tensor_core/wgmma.cl"
#else
#include "tensor_core/mma.cl"
#endif

#if !defined(STAGES)
#error needs STAGES
#endif

#define AHEAD (STAGES - 1 - TILES_IN_USE)
// wgmma runs by itself, so it starts before the next copies, unless those are needed at once.
#ifndef FETCHES_FIRST
#define FETCHES_FIRST (!WGMMA || AHEAD == 1)
#endif
#define A_TILE_BYTES (TILE_M * LINE_BYTES)
#define A_TAILS (A_TILE_BYTES + TILE_N * LINE_BYTES)
#define B_TAILS (A_TAILS + TAIL_BYTES(A_LAYOUT, TILE_M))
#define STAGE_BYTES (CEIL_DIV(B_TAILS + TAIL_BYTES(B_LAYOUT, TILE_N), 1024) * 1024)
#define MAIN_BYTES MAX(STAGES* STAGE_BYTES, SLICE_PITCH * 4)
#define TERM_BYTES (INTEGERS ? (TILE_M + TILE_N) * 8 : 0)

#define A_SIDE ((LineSide){A_LAYOUT, TILE_M, LINES_ALONG_X(A_LAYOUT, TILE_M), 0, A_TAILS})
#define B_SIDE \
  ((LineSide){B_LAYOUT, TILE_N, LINES_ALONG_X(B_LAYOUT, TILE_N), A_TILE_BYTES, B_TAILS})

INLINE uint next_stage(const uint stage) {
  return stage == (STAGES - 1) * STAGE_BYTES ? 0 : stage + STAGE_BYTES;
}

// A branch costs a good part of a step, so this is compiled for each pair of ways to copy.
INLINE void multiply(Source a, Source b, const bool a_skewed, const bool b_skewed, const int depth,
                     local uchar* memory, const Arguments args, const global uint* kept,
                     sum_t* sums, LineSums* line_sums) {
  a = own_part(A_SIDE, a);
  b = own_part(B_SIDE, b);
  const int steps = CEIL_DIV(depth, TILE_K);
  const int short_depth = depth % TILE_K;
  uint writing = 0;
  // The short tile at the end of K goes first, so that the loops never test k.
  if (short_depth != 0) {
    fetch_tile(A_SIDE, moved(A_SIDE, a, steps - 1), a_skewed, true, short_depth, memory);
    fetch_tile(B_SIDE, moved(B_SIDE, b, steps - 1), b_skewed, true, short_depth, memory);
    COMMIT_COPIES();
    writing = STAGE_BYTES;
  }

#define FETCH(wanted)                                                 \
  if (wanted) {                                                       \
    fetch_tile(A_SIDE, a, a_skewed, false, TILE_K, memory + writing); \
    fetch_tile(B_SIDE, b, b_skewed, false, TILE_K, memory + writing); \
  }                                                                   \
  COMMIT_COPIES();                                                    \
  a = moved(A_SIDE, a, 1);                                            \
  b = moved(B_SIDE, b, 1);                                            \
  writing = next_stage(writing)

  NO_UNROLL for (int i = short_depth != 0; i < AHEAD; ++i) { FETCH(i < steps); }
  UNROLL for (uint i = 0; i < (A_CONVERTED ? 0 : M0 * N0); ++i) sums[i] = 0;
#if INTEGERS
  if (kept) read_kept_sums(kept, b.width, line_sums->kept);
#endif
  uint reading = 0;
  NO_UNROLL for (int left = steps; left > 0; --left, reading = next_stage(reading)) {
    AWAIT_COPIES(AHEAD - 1);
    if (a_skewed) straighten(A_SIDE, a, memory + reading);
    if (b_skewed) straighten(B_SIDE, b, memory + reading);
    publish_tile();
    barrier(CLK_LOCAL_MEM_FENCE);
    if (FETCHES_FIRST) {
      FETCH(left > AHEAD);
    }
    const uint tile = LOCAL_ADDRESS(memory) + reading;
    multiply_tiles(A_SIDE, B_SIDE, tile, tile + A_TILE_BYTES, sums);
    if (!FETCHES_FIRST) {
      FETCH(left > AHEAD);
    }
#if INTEGERS
    if (has_zero(args.b)) add_lines(A_SIDE, OF_A(IS_SIGNED), a, memory + reading, line_sums->a);
    if (has_zero(args.a) && !args.c.has_column_sums) {
      add_lines(B_SIDE, OF_B(IS_SIGNED), b, memory + reading, line_sums->b);
    }
#endif
    await_older_products();
  }
  await_products(sums);
}

GROUP_KERNEL void tensor(PRODUCT_PARAMETERS) {
  // The swizzle works on addresses, and repeats every 1024 bytes.
  local uint4 unaligned[(MAIN_BYTES + TERM_BYTES + 1024) / 16];
  ASSERT_FITS(unaligned);
  local uchar* memory = (local uchar*)unaligned + (-LOCAL_ADDRESS(unaligned) & 1023);
  const Epilogue epilogue = EPILOGUE;
  const uint group = get_group_id(0);
  const bool split = group >= args.schedule.whole_tiles;

  Segment segment = first_segment(args.schedule, group);
  do {
    const TileOrigin origin = tile_origin(args.schedule, segment.tile);
    const uint first_k = segment.first_step * TILE_K;
    const int depth = min(segment.steps * TILE_K, args.k - first_k);
    Source a_source = source_of(A_SIDE, a, args.a, origin.batch, origin.row, args.m, first_k);
    const Batch b_batch = rhs_batch(args, indices, origin.batch);
    Source b_source = source_of(B_SIDE, b, args.b, b_batch, origin.column, args.n, first_k);
    sum_t sums[M0 * N0];
    LineSums line_sums = {{0}, {0}, {0}};
    const global uint* kept = 0;
#if INTEGERS
    if (args.c.has_column_sums && first_k == 0) {
      kept = kept_sums_of(column_sums + origin.column, args.b, b_batch);
    }
#endif

    const bool a_skewed = is_skewed(A_SIDE, a_source);
    const bool b_skewed = is_skewed(B_SIDE, b_source);
#define MULTIPLY_AS(a_way, b_way) \
  multiply(a_source, b_source, a_way, b_way, depth, memory, args, kept, sums, &line_sums)
#if A_CONVERTED
    UNROLL for (uint i = 0; i < M0 * N0; ++i) sums[i] = 0;
    // The smallest part goes first, since tensor cores truncate as they add.
    a_source.start += args.a.group * (size_t)part_stride(args.k) * ELEMENT_BYTES;
    NO_UNROLL for (uint part = 0; part < args.a.group; ++part) {
      a_source.start -= (size_t)part_stride(args.k) * ELEMENT_BYTES;
      barrier(CLK_LOCAL_MEM_FENCE);
      MULTIPLY_AS(false, false);
    }
    if (SCALES_ROWS) unscale_rows((const global b_t*)a, args, origin, sums);
#else
    if (!a_skewed && !b_skewed) {
      MULTIPLY_AS(false, false);
    } else if (!a_skewed) {
      MULTIPLY_AS(false, true);
    } else if (!b_skewed) {
      MULTIPLY_AS(true, false);
    } else {
      MULTIPLY_AS(true, true);
    }
#endif

#if INTEGERS
    local uint* terms = (local uint*)(memory + MAIN_BYTES);
    share_terms(A_SIDE, B_SIDE, &line_sums, depth, origin, epilogue, args, terms);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
#if INTEGERS
    if (zeros_vary(args)) {
      add_terms(terms, true, depth, sums);
    } else {
      add_terms(terms, false, depth, sums);
    }
#endif
    stage_sums(sums, (local sum_t*)memory);
    barrier(CLK_LOCAL_MEM_FENCE);

    global sum_t* slot = partials + (split ? slot_offset(args.schedule, group, segment.tile) : 0);
    write_pass((local sum_t*)memory, 0, origin, split, slot, epilogue, args);
    reduce_in_kernel(partials, arrivals, (local uint*)memory, segment.tile, origin, epilogue, args);
    barrier(CLK_LOCAL_MEM_FENCE);
    segment = next_segment(segment);
  } while (segment.steps > 0);
}
