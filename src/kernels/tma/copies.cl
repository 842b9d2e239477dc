// One warp copies A's tiles into the ring, and another B's. Two others make their tensor maps,
// while these work out where their first tile lies.

#include "common/persistent.cl"
#include "common/ring.cl"
#include "tma/tensor_map.cl"

// Opens once an operand's maps are made.
INLINE uint map_barrier(const Ring ring, const uint which) {
  return ring.stages + RING_BARRIERS + MOST_STAGES * 16 + which * 8;
}

INLINE ulong own_maps(const global uint* arrivals, const uint which) {
  return (ulong)(arrivals + MOST_REDUCED_TILES) +
         ((uint)get_group_id(0) * TENSOR_MAPS + 2 * which) * TENSOR_MAP_BYTES;
}

// How many matrices the two batch levels have.
INLINE Batch batch_counts(const Schedule schedule) {
  const uint per_matrix = schedule.tiles_m * schedule.tiles_n + schedule.edge_tiles;
  const Batch counts = {schedule.inner_batch, schedule.tiles / (per_matrix * schedule.inner_batch)};
  return counts;
}

// Lines along x come in boxes of 64.
INLINE uint stage_bytes(const uint width) {
  return (TILE_M + (B_SIDE.along_x ? CEIL_DIV(width, 64) * 64 : width)) * LINE_BYTES;
}

INLINE uint tile_extent(const int which, const Arguments args) {
  return which == LHS ? TILE_M : args.schedule.tile_columns;
}

INLINE void map_operand(const int which, const global void* buffer, const global uint* arrivals,
                        const Arguments args, const Ring ring, local uchar* draft) {
  const bool along_x = which == LHS ? A_SIDE.along_x : B_SIDE.along_x;
  const Operand operand = which == LHS ? args.a : args.b;
  const uint extent = which == LHS ? args.m : args.n;
  const Batch stack = {args.stack, 1};
  const Batch counts = which == RHS && args.stack != 0 ? stack : batch_counts(args.schedule);
  const Tensor tensor = {
      (ulong)buffer + operand.offset * ELEMENT_BYTES,
      {along_x ? extent : args.k, along_x ? args.k : extent, counts.inner, counts.outer},
      {1, along_x ? operand.k_stride : operand.stride, operand.batch_stride, operand.outer_stride}};
  const uint lines = tile_extent(which, args);
  const uint tiles = which == LHS ? args.schedule.tiles_m : args.schedule.tiles_n;
  make_maps(tensor, along_x ? TILE_K : lines, along_x ? TILE_K : extent - (tiles - 1) * lines,
            draft, own_maps(arrivals, which));
  arrive_at(map_barrier(ring, which), true);
}

// A batch level that repeats one matrix has only that one in the map.
INLINE Batch mapped_batch(const Operand operand, const Batch batch) {
  const Batch mapped = {operand.batch_stride == 0 ? 0 : batch.inner,
                        operand.outer_stride == 0 ? 0 : batch.outer};
  return mapped;
}

INLINE void load_tile(const LineSide side, const ulong map, const uint x, const uint extent,
                      const uint k, const Batch batch, const uint stage, const uint barrier) {
  if (!side.along_x) {
    expect_bytes(barrier, extent * LINE_BYTES);
    load_box(map, k, x, batch, stage + side.tile, barrier);
    return;
  }
  expect_bytes(barrier, CEIL_DIV(extent, 64) * 64 * LINE_BYTES);
  NO_UNROLL for (uint across = 0; across < extent; across += 64) {
    load_box(map, x + across, k, batch, stage + side.tile + across * LINE_BYTES, barrier);
  }
}

// One work-item does it.
INLINE void copy_all(const int which, const global uint* arrivals, const global int* indices,
                     const Arguments args, Ring ring) {
  const ulong maps = own_maps(arrivals, which);
  const uint whole = tile_extent(which, args);
  bool has_maps = false;
  FOR_OWN_SEGMENTS(group, segment, args.schedule) {
    const TileOrigin origin = tile_origin(args.schedule, segment.tile);
    const Batch batch = which == LHS ? mapped_batch(args.a, origin.batch)
                                     : mapped_batch(args.b, rhs_batch(args, indices, origin.batch));
    const uint x = which == LHS ? origin.row : origin.column;
    const uint extent = min((which == LHS ? args.m : args.n) - x, whole);
    const ulong map = extent == whole ? maps : maps + TENSOR_MAP_BYTES;
    const uint first_k = segment.first_step * TILE_K;
    const uint end = first_k + depth_of(segment, args.k);
    if (!has_maps) {
      await_barrier(map_barrier(ring, which), 0);
      acquire_maps(maps);
      has_maps = true;
    }
    NO_UNROLL for (uint k = first_k; k < end; k += TILE_K, ring = advanced_ring(ring)) {
      // A new mbarrier counts as open for the turn before its first.
      await_barrier(empty_barrier(ring), ring.parity ^ 1);
      load_tile(which == LHS ? A_SIDE : B_SIDE, map, x, extent, k, batch,
                ring.stages + ring.stage * stage_bytes(args.schedule.tile_columns),
                full_barrier(ring));
    }
  }
}
