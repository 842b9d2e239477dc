// 16-bit floats and bytes on Hopper, with tensor-map copies. A work-group is persistent: it takes
// the work of one group of the schedule after another. One warp only copies, and runs ahead into
// the next tile while the others write the last.
//
//   global --(the copying warp)--> STAGES steps, in local --(wgmma)--> sums --(warp_output.cl)--> C
//
//   local   | stages: TILE_M lines of A, TILE_N of B | two boxes for each warp | mbarriers | flag |
//
// The program holds tensor.cl's kernel too. It has the same schedule, and takes the operands that a
// tensor map cannot describe.

#define RING_STAGE_BYTES ((TILE_M + TILE_N) * LINE_BYTES)
#define BOXES (STAGES * RING_STAGE_BYTES)
#define RING_BARRIERS (BOXES + WARPS * 2 * BOX_BYTES)
#define FLAG (RING_BARRIERS + STAGES * 16)

#include "common/persistent.cl"
#include "tensor_core/tensor.cl"
#include "tma/warp_output.cl"
#if INTEGERS
#include "tma/zero_terms.cl"
#endif
// This needs the sizes from those above.
#include "common/ring.cl"

// Three warp groups start with 168 registers for each work-item, which is too few beside many sums.
// So the copying warp has a whole group of its own, whose registers go to the other two.
#define MOVES_REGISTERS (THREADS == 256 && M0 * N0 > 64)

enum { MAP_OF_A, MAP_OF_B, MAP_OF_C };

INLINE ulong own_map(const global uint* arrivals, const uint which) {
  return (ulong)(arrivals + MOST_REDUCED_TILES) +
         ((uint)get_group_id(0) * TENSOR_MAPS + which) * TENSOR_MAP_BYTES;
}

// How many matrices the two batch levels have.
INLINE Batch batch_counts(const Schedule schedule) {
  const uint per_matrix = schedule.tiles_m * schedule.tiles_n + schedule.edge_tiles;
  const Batch counts = {schedule.inner_batch, schedule.tiles / (per_matrix * schedule.inner_batch)};
  return counts;
}

INLINE void map_operand(const LineSide side, const ulong buffer, const Operand operand,
                        const uint extent, const uint k, const Batch counts, local uchar* draft,
                        const ulong map) {
  const Tensor tensor = {
      buffer + operand.offset * ELEMENT_BYTES,
      ELEMENT_BYTES,
      {side.along_x ? extent : k, side.along_x ? k : extent, counts.inner, counts.outer},
      {1, side.along_x ? operand.k_stride : operand.stride, operand.batch_stride,
       operand.outer_stride}};
  make_map(tensor, side.along_x ? TILE_K : side.extent, draft, map);
}

// A batch level that repeats one matrix has only that one in the map.
INLINE Batch mapped_batch(const Operand operand, const Batch batch) {
  const Batch mapped = {operand.batch_stride == 0 ? 0 : batch.inner,
                        operand.outer_stride == 0 ? 0 : batch.outer};
  return mapped;
}

INLINE void load_tile(const LineSide side, const ulong map, const uint x, const uint k,
                      const Batch batch, const Ring ring) {
  const uint to = ring.stages + ring.stage * RING_STAGE_BYTES + side.tile;
  if (!side.along_x) {
    load_box(map, k, x, batch, to, full_barrier(ring));
    return;
  }
  UNROLL for (uint across = 0; across < side.extent; across += 64) {
    load_box(map, x + across, k, batch, to + across * LINE_BYTES, full_barrier(ring));
  }
}

// One work-item does it.
INLINE void copy_all(const global uint* arrivals, const global int* indices, const Arguments args,
                     Ring ring) {
  const ulong a_map = own_map(arrivals, MAP_OF_A);
  const ulong b_map = own_map(arrivals, MAP_OF_B);
  acquire_map(a_map);
  acquire_map(b_map);
  FOR_OWN_SEGMENTS(group, segment, args.schedule) {
    const TileOrigin origin = tile_origin(args.schedule, segment.tile);
    const Batch a_batch = mapped_batch(args.a, origin.batch);
    const Batch b_batch = mapped_batch(args.b, rhs_batch(args, indices, origin.batch));
    const uint first_k = segment.first_step * TILE_K;
    const uint end = first_k + depth_of(segment, args.k);
    NO_UNROLL for (uint k = first_k; k < end; k += TILE_K, ring = advanced_ring(ring)) {
      // A new mbarrier counts as open for the turn before its first.
      await_barrier(empty_barrier(ring), ring.parity ^ 1);
      expect_bytes(full_barrier(ring), RING_STAGE_BYTES);
      load_tile(A_SIDE, a_map, origin.row, k, a_batch, ring);
      load_tile(B_SIDE, b_map, origin.column, k, b_batch, ring);
    }
  }
}

// Gives the ring as it then stands.
INLINE Ring multiply_stages(const local uchar* memory, const uint steps, const Arguments args,
                            Ring ring, sum_t* sums, uint* row_sums) {
  UNROLL for (uint i = 0; i < M0 * N0; ++i) {
    sums[i] = 0;
    PIN(sums[i]);
  }
  Ring previous = ring;
  NO_UNROLL for (uint step = 0; step < steps; ++step) {
    await_barrier(full_barrier(ring), ring.parity);
    const uint tile = ring.stages + ring.stage * RING_STAGE_BYTES;
    multiply_tiles(A_SIDE, B_SIDE, tile, tile + A_TILE_BYTES, sums);
#if INTEGERS
    if (has_zero(args.b)) add_own_rows(memory + ring.stage * RING_STAGE_BYTES, row_sums);
#endif
    await_older_products();
    release_stage(previous, step > 0);
    previous = ring;
    ring = advanced_ring(ring);
  }
  await_products(sums);
  release_stage(previous, true);
  return ring;
}

PERSISTENT_KERNEL void tma(PRODUCT_PARAMETERS) {
  // The swizzle works on addresses, and repeats every 1024 bytes.
  local uint4 aligned[FLAG / 16 + 1] __attribute__((aligned(1024)));
  ASSERT_FITS(aligned);
  local uchar* memory = (local uchar*)aligned;
  const uint warp = (uint)get_local_id(0) / 32;
  local uchar* boxes = memory + BOXES + warp * 2 * BOX_BYTES;
  const Batch counts = batch_counts(args.schedule);
  const Tensor result = {(ulong)(c + args.c.offset),
                         OF_C(BYTES),
                         {args.n, args.m, counts.inner, counts.outer},
                         {1, args.c.row_stride, args.c.batch_stride, args.c.outer_stride}};
  const bool stores_boxes = MAY_STORE_BOXES && args.c.direct && can_store_to(result);

  Ring ring = {LOCAL_ADDRESS(memory), 0, 0};
  init_ring(ring, 1, WARPS);
  // Three warps make a map each, side by side.
  const ulong map = own_map(arrivals, warp - 1);
  if (warp == 1 + MAP_OF_A)
    map_operand(A_SIDE, (ulong)a, args.a, args.m, args.k, counts, boxes, map);
  if (warp == 1 + MAP_OF_B) {
    const Batch stack = {args.stack, 1};
    map_operand(B_SIDE, (ulong)b, args.b, args.n, args.k, args.stack == 0 ? counts : stack, boxes,
                map);
  }
  if (warp == 1 + MAP_OF_C && stores_boxes) make_map(result, BOX_LINES, boxes, map);
  HIDDEN("fence.proxy.async.shared::cta;");
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  if (warp >= WARPS) {
    if (MOVES_REGISTERS) HIDDEN("setmaxnreg.dec.sync.aligned.u32 40;");
    if (get_local_id(0) == THREADS) copy_all(arrivals, indices, args, ring);
    return;
  }
  if (MOVES_REGISTERS) HIDDEN("setmaxnreg.inc.sync.aligned.u32 232;");
  const ulong c_map = own_map(arrivals, MAP_OF_C);
  if (stores_boxes && own_lane() == 0) acquire_map(c_map);
  SYNC_WARP();
  const Epilogue epilogue = EPILOGUE;
  FOR_OWN_SEGMENTS(group, segment, args.schedule) {
    const uint depth = depth_of(segment, args.k);
    sum_t sums[M0 * N0];
    uint row_sums[M0] = {0};
    ring = multiply_stages(memory, CEIL_DIV(depth, TILE_K), args, ring, sums, row_sums);
    const TileOrigin origin = tile_origin(args.schedule, segment.tile);
#if INTEGERS
    if (has_zero(args.a) || has_zero(args.b)) {
      const global uint* kept = 0;
      if (has_zero(args.a) && segment.first_step == 0) {
        kept = kept_sums_of(column_sums, args.b, rhs_batch(args, indices, origin.batch));
      }
      subtract_zeros(row_sums, kept, depth, origin, epilogue, args, sums);
    }
#endif
    if (group >= args.schedule.whole_tiles) {
      write_slot(sums, args.m - origin.row,
                 partials + slot_offset(args.schedule, group, segment.tile));
      reduce_in_kernel(partials, arrivals, (local uint*)(memory + FLAG), segment.tile, origin,
                       epilogue, args);
    } else if (!stores_boxes) {
      finish_through_box(sums, origin, epilogue, args, boxes);
    }
#if MAY_STORE_BOXES
    else if (is_plain(args.c)) {
      store_boxes(sums, origin, epilogue, without_terms(args.c), args.n, boxes, c_map);
    } else {
      store_boxes(sums, origin, epilogue, args.c, args.n, boxes, c_map);
    }
#endif
    SYNC_WARP();
  }
  // Local memory must outlive the stores that read it.
  AWAIT_STORES(0);
}
