// Few rows: B is read once, straight into registers, with as many loads in flight as possible.
//
//              LWS_X work-items, N0 columns each
//            +----+----+----+----+
//    slice 0 |    |    |    |    |  4 values of k      The LWS_Z slices take quads of k in turn,
//    slice 1 |    |    |    |    |                     K0 values a step, and are added in local
//      ...                                             memory at the end.
//
// The kernel `dot` is this one with A converted to bytes.

#include "common/accumulators.cl"
#include "common/quad_layout.cl"
#include "epilogue/column_output.cl"
#include "epilogue/group_output.cl"
#include "epilogue/reduce_in_kernel.cl"
#if A_CONVERTED
#include "gemv/dot_steps.cl"
#elif B_IN_BLOCKS
#include "gemv/block_steps.cl"
#else
#include "gemv/dense_steps.cl"
#endif

#if !defined(A_PANEL) || !defined(B_PANEL) || !defined(A_CONVERTED)
#error needs A_PANEL, B_PANEL, A_CONVERTED
#endif

INLINE ThreadCoord own_coord(void) {
  const uint id = get_local_id(0);
  // Neighbouring work-items follow B's contiguous direction.
  const uint run = B_LAYOUT == ALONG_K ? MIN(LOWEST_BIT(LWS_Z), 8) : 1;
  const ThreadCoord coord = {id / run % LWS_X, 0, id / (run * LWS_X) * run + id % run};
  return coord;
}

GROUP_KERNEL void gemv(PRODUCT_PARAMETERS) {
  const Epilogue epilogue = EPILOGUE;
  local sum4_t memory[LWS_Z * PASS_SUMS / 4];
  ASSERT_FITS(memory);
  const ThreadCoord coord = own_coord();
  const uint group = get_group_id(0);
  const bool split = group >= args.schedule.whole_tiles;
  // The host splits K evenly for this kernel, so a group has one segment.
  const Segment segment = first_segment(args.schedule, group);
  const TileOrigin origin = tile_origin(args.schedule, segment.tile);
  const uint first_k = segment.first_step * TILE_K;
  const int depth = min(segment.steps * TILE_K, args.k - first_k);
  const uint own_k = first_k + coord.z * SLICE_K;
#if !A_CONVERTED
  a += matrix_offset(args.a, origin.batch) + own_k * k_stride(A_LAYOUT, A_PANEL, args.a);
#endif
  b += matrix_offset(args.b, rhs_batch(args, indices, origin.batch));

  sum_t sums[SUMS];
  clear_sums(sums);
#if A_CONVERTED
  multiply(a, b, args, origin, coord, own_k, depth, sums);
#else
  if ((A_LAYOUT != ALONG_K || args.a.aligned) && args.b.aligned) {
    multiply(a, b, args, origin, coord, own_k, depth, true, sums);
  } else {
    multiply(a, b, args, origin, coord, own_k, depth, false, sums);
  }
#endif
  REMOVE_ZERO_POINTS(sums, origin.row + i, origin.column + column_in_tile(coord.x, j),
                     first_k == 0 && coord.z == 0);

  global sum_t* slot = partials + (split ? slot_offset(args.schedule, group, segment.tile) : 0);
  NO_UNROLL for (uint pass = 0; pass < M0 / PASS_ROWS; ++pass) {
    stage_pass(sums, coord, pass, (local sum_t*)memory);
    write_pass((local sum_t*)memory, pass, origin, split, slot, epilogue, args);
  }
  reduce_in_kernel(partials, arrivals, (local uint*)memory, segment.tile, origin, epilogue, args);
}
