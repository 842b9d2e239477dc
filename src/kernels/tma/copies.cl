// One warp copies A's tiles into the ring, and another B's.

#include "common/persistent.cl"
#include "common/ring.cl"
#include "tma/maps.cl"

// Lines along x come in boxes of 64.
INLINE uint stage_bytes(const uint width) {
  return (TILE_M + (B_SIDE.along_x ? CEIL_DIV(width, 64) * 64 : width)) * LINE_BYTES;
}

INLINE void load_tile(const LineSide side, const global uint* map, const uint2 matrix, const uint x,
                      const uint extent, const uint k, const uint stage, const uint barrier) {
  if (!side.along_x) {
    expect_bytes(barrier, extent * LINE_BYTES);
    load_box(map, matrix, k, x, stage + side.tile, barrier);
    return;
  }
  expect_bytes(barrier, CEIL_DIV(extent, 64) * 64 * LINE_BYTES);
  NO_UNROLL for (uint across = 0; across < extent; across += 64) {
    load_box(map, matrix, x + across, k, stage + side.tile + across * LINE_BYTES, barrier);
  }
}

// One work-item does it. With each stage of A it says which tile that is for, so that the warps
// which multiply need not stop to divide.
INLINE void copy_all(const int which, const global uchar* buffer, global uint* arrivals,
                     const global int* indices, const Arguments args, Ring ring,
                     local TileOrigin* origins) {
  const uint whole = tile_extent(which, args);
  FOR_OWN_SEGMENTS(group, segment, args.schedule) {
    const TileOrigin origin = tile_origin(args.schedule, segment.tile);
    const size_t offset = which == LHS
                              ? matrix_offset(args.a, origin.batch)
                              : matrix_offset(args.b, rhs_batch(args, indices, origin.batch));
    const uint2 matrix = coordinates_of(buffer + offset * ELEMENT_BYTES);
    const uint x = which == LHS ? origin.row : origin.column;
    const uint extent = min((which == LHS ? args.m : args.n) - x, whole);
    const global uint* map = map_of(arrivals, args, which, extent != whole);
    const uint first_k = segment.first_step * TILE_K;
    const uint end = first_k + depth_of(segment, args.k);
    NO_UNROLL for (uint k = first_k; k < end; k += TILE_K, ring = advanced_ring(ring)) {
      // A new mbarrier counts as open for the turn before its first.
      await_barrier(empty_barrier(ring), ring.parity ^ 1);
      if (which == LHS && k == first_k) origins[ring.stage] = origin;
      load_tile(which == LHS ? A_SIDE : B_SIDE, map, matrix, x, extent, k,
                ring.stages + ring.stage * stage_bytes(args.schedule.tile_columns),
                full_barrier(ring));
    }
  }
}
