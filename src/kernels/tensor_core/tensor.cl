// 16-bit floats and bytes on NVIDIA's tensor cores: the kernels `mma` and `wgmma`.
//
//   global --(cp.async, main_loop.cl)--> local --(mma.cl or wgmma.cl)--> sums in registers
//
// Local memory holds STAGES tiles of A and B, in lines of 128 bytes (see lines.cl). At the end, the
// same memory carries the sums to C.

#include "tensor_core/fragment_layout.cl"
#include "tensor_core/shifted_output.cl"
// These need the two above.
#include "epilogue/group_output.cl"
#include "epilogue/reduce_in_kernel.cl"
#include "tensor_core/main_loop.cl"
#include "tensor_core/realign.cl"
#if A_CONVERTED
#include "tensor_core/convert_lhs.cl"
#endif

#define MAIN_BYTES MAX(STAGES* STAGE_BYTES, SLICE_PITCH * 4)
#define TERM_BYTES (INTEGERS ? (TILE_M + TILE_N) * 8 : 0)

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
