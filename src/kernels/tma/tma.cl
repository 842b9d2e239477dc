// 16-bit floats and bytes on Hopper, with tensor-map copies, in persistent work-groups. Two warps
// only copy, and run ahead into the next tile while the others write the last.
//
//   global --(the copying warps)--> a ring of steps --(wgmma)--> sums --(warp_output.cl)--> C
//
//   local   | stages: TILE_M lines of A, then B's | two boxes for each warp | origins | mbarriers |
//
// The host narrows the tiles to fill whole waves, so the main loop is there once for each width.
// Narrow tiles leave room for more stages. Two crews take tiles in turn, so that one multiplies
// while the other writes.
//
// The program holds tensor.cl's kernel too, for the operands that a tensor map cannot describe.

#define MOST_STAGES 12
#define BOXES (STAGES * (TILE_M + TILE_N) * LINE_BYTES)
#define ORIGINS (BOXES + CREWS * WARPS * 2 * BOX_BYTES)
#define RING_BARRIERS (ORIGINS + MOST_STAGES * 16)

#include "common/persistent.cl"
#include "tensor_core/tensor.cl"
#include "tma/split_tiles.cl"
#include "tma/warp_output.cl"
#if INTEGERS
#include "tma/zero_terms.cl"
#endif
// This needs the sizes from those above.
#include "tma/copies.cl"

INLINE uint own_crew(void) { return (uint)get_local_id(0) / THREADS; }

// Three warp groups start with 168 registers for each work-item, which is too few beside many sums.
// So the copying warps have a whole group of their own, whose registers go to the other two.
#define MOVES_REGISTERS (CREWS * THREADS == 256 && M0 * N0 > 64)

// Gives the ring as it then stands.
INLINE Ring multiply_at_width(const uint width, const local uchar* memory, const uint first_row,
                              const uint steps, const Arguments args, Ring ring, sum_t* sums,
                              uint* row_sums) {
  Ring previous = ring;
  NO_UNROLL for (uint step = 0; step < steps; ++step) {
    await_barrier(full_barrier(ring), ring.parity);
    const uint stage = ring.stage * stage_bytes(width);
    multiply_columns(A_SIDE, B_SIDE, ring.stages + stage + first_row * LINE_BYTES,
                     ring.stages + stage + A_TILE_BYTES, width, sums);
#if INTEGERS
    if (has_zero(args.b)) add_own_rows(memory + stage, row_sums);
#endif
    await_older_products();
    release_stage(previous, step > 0);
    previous = ring;
    ring = advanced_ring(ring);
  }
  if (CREWS == 2) give_turn(1 - own_crew());
  await_products(sums);
  release_stage(previous, true);
  return ring;
}

INLINE Ring multiply_stages(const local uchar* memory, const uint first_row, const uint steps,
                            const Arguments args, const Ring ring, sum_t* sums, uint* row_sums) {
  UNROLL for (uint i = 0; i < M0 * N0; ++i) {
    sums[i] = 0;
    PIN(sums[i]);
  }
#define AT_WIDTH(columns, width, sums, unused_a, unused_b) \
  if (columns < TILE_N && width == columns)                \
    return multiply_at_width(columns, memory, first_row, steps, args, ring, sums, row_sums);
  FOR_EACH_WIDTH(AT_WIDTH, args.schedule.tile_columns, sums, 0, 0)
  return multiply_at_width(TILE_N, memory, first_row, steps, args, ring, sums, row_sums);
}

INLINE Ring ring_after(Ring ring, const uint steps) {
  const uint laps = (ring.stage + steps) / ring.length;
  ring.stage += steps - laps * ring.length;
  ring.parity ^= laps % 2;
  return ring;
}

// As many as fit. This is quicker than a division.
INLINE uint stages_for(const uint width) {
  uint stages = STAGES;
  UNROLL for (uint more = STAGES + 1; more <= MOST_STAGES; ++more) {
    stages += stage_bytes(width) <= BOXES / more;
  }
  return min(stages, (uint)MOST_STAGES);
}

PERSISTENT_KERNEL void tma(PRODUCT_PARAMETERS) {
  // The swizzle works on addresses, and repeats every 1024 bytes.
  local uint4 aligned[RING_BARRIERS / 16 + MOST_STAGES] __attribute__((aligned(1024)));
  ASSERT_FITS(aligned);
  local uchar* memory = (local uchar*)aligned;
  const uint warp = own_warp();
  const uint width = args.schedule.tile_columns;
  Ring ring = {LOCAL_ADDRESS(memory), MOST_STAGES, 0, 0};
  local TileOrigin* origins = (local TileOrigin*)(memory + ORIGINS);
  const int role = warp - CREWS * WARPS;
  if (role >= LHS && role <= RESULT && is_elected())
    prefetch_map(map_of(arrivals, args, role, false));
  init_ring(ring, 2, WARPS, warp, CREWS * WARPS + 4);
  HIDDEN("fence.proxy.async.shared::cta;");
  barrier(CLK_LOCAL_MEM_FENCE);

  ring.length = stages_for(width);
  if (role >= 0) {
    if (MOVES_REGISTERS) HIDDEN("setmaxnreg.dec.sync.aligned.u32 40;");
    if (role == LHS && is_elected()) {
      copy_all(LHS, (const global uchar*)a, arrivals, indices, args, ring, origins);
    }
    if (role == RHS && is_elected()) {
      copy_all(RHS, (const global uchar*)b, arrivals, indices, args, ring, origins);
    }
    return;
  }
  if (MOVES_REGISTERS) HIDDEN("setmaxnreg.inc.sync.aligned.u32 232;");
  local uchar* boxes = memory + BOXES + warp * 2 * BOX_BYTES;
  const bool is_aligned = has_whole_chunks(c, args);
  const Epilogue epilogue = EPILOGUE;
  const uint first_row = warp % WARPS / 4 * FRAGMENTS_DOWN * 64;
  uint crew = 0;
  FOR_OWN_SEGMENTS(group, segment, args.schedule) {
    const uint depth = depth_of(segment, args.k);
    const uint steps = CEIL_DIV(depth, TILE_K);
    if (CREWS == 2 && crew++ % 2 != warp / WARPS) {
      ring = ring_after(ring, steps);
      await_turn(warp / WARPS);
      continue;
    }
    await_barrier(full_barrier(ring), ring.parity);
    const TileOrigin origin = origins[ring.stage];
    sum_t sums[M0 * N0];
    uint row_sums[M0] = {0};
    ring = multiply_stages(memory, first_row, steps, args, ring, sums, row_sums);
#if INTEGERS
    if (has_zero(args.a) || has_zero(args.b)) {
      const global uint* kept = 0;
      if (has_zero(args.a) && segment.first_step == 0) {
        kept = kept_sums_of(column_sums, args.b, rhs_batch(args, indices, origin.batch));
      }
      subtract_zeros(row_sums, kept, depth, origin, epilogue, args, sums);
    }
#endif
    if (origin.row + first_row + warp % 4 * 16 < args.m &&
        (group < args.schedule.whole_tiles ||
         gather_parts(sums, partials, arrivals, group, segment.tile, args.schedule))) {
      write_sums(sums, origin, epilogue, args, is_aligned, boxes, arrivals);
    }
  }
  AWAIT_STORES(0);
}
