// Block-quantised weights on Hopper's tensor cores, for many rows. wgmma takes the weights from
// registers, and runs while the next ones are dequantised.
//
//   B   global --(a step ahead)--> registers --(fragments.cl)-------------------------> wgmma
//   A   global --(swizzle_lhs.cl)--> global --(bulk copies)--> STAGES steps, in local ---^
//
// The stages are a ring (see ring.cl), so warps never wait for one another within K.
//
// The host defines wgmma's text for each M0 (see hidden_ptx.hpp).

#define UNROLLS_OUTPUT 1
#define MAIN_BYTES MAX(STAGES* STEP_BYTES, SLICE_PITCH * 4)
#define RING_BARRIERS MAIN_BYTES

#include "common/descriptor.cl"
#include "dequant/swizzle_lhs.cl"
#include "epilogue/column_output.cl"
#include "epilogue/group_output.cl"
#include "epilogue/reduce_in_kernel.cl"
// This needs the sizes from those above.
#include "common/ring.cl"

// Instructions that are started together, while those before them may still run.
#define BATCH 2

// clang-format off
INLINE void fill_stage(const Ring ring, const global uchar* from) {
  __asm__ volatile(HIDDEN_TEXT("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %3; "
                               "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                               "[%1], [%2], %3, [%0];")
                   :: "r"(full_barrier(ring)), "r"(ring.stages + ring.stage * STEP_BYTES), "l"(from),
                      "n"(STEP_BYTES) : "memory");
}

INLINE void multiply_fragment(const uint* weights, const ulong descriptor, float* sums) {
  __asm__ volatile(HIDDEN_TEXT(JOIN(WGMMA_TEXT_, M0)("k16.f32.bf16.bf16", "1, 1, 1, 0"))
                   : JOIN(WGMMA_SUMS_, M0)("+f", sums)
                   : "r"(weights[0]), "r"(weights[1]), "r"(weights[2]), "r"(weights[3]),
                     "l"(descriptor));
}
// clang-format on

// Where the i-th instruction finds its part of A.
INLINE ulong descriptor_of(const Ring ring, const uint i) {
  return swizzled_descriptor(ring.stages + ring.stage * STEP_BYTES,
                             i / 4 * M0 * LINE_BYTES + i % 4 * 32, false);
}

INLINE void start_batch(const StepWeights* weights, const StepScalings* scalings, const uint first,
                        const Ring ring, float* sums) {
  uint fragments[BATCH * WARP_PANELS][4];
  UNROLL for (uint at = 0; at < BATCH * WARP_PANELS; ++at) {
    make_fragment(weights, scalings, at % WARP_PANELS, first + at / WARP_PANELS, fragments[at]);
    // The fence must come after they are made.
    UNROLL for (uint i = 0; i < 4; ++i) HIDE("+r", fragments[at][i]);
  }
  if (first == 0) await_barrier(full_barrier(ring), ring.parity);
  HIDDEN("wgmma.fence.sync.aligned;");
  UNROLL for (uint at = 0; at < BATCH * WARP_PANELS; ++at) {
    multiply_fragment(fragments[at], descriptor_of(ring, first + at / WARP_PANELS),
                      SUMS_OF(sums, at % WARP_PANELS, 0));
  }
  HIDDEN("wgmma.commit_group.sync.aligned;");
  HIDDEN("wgmma.wait_group.sync.aligned 1;");
}

// Every stage is empty before and after. Gives the ring as it then stands.
INLINE Ring multiply(const global uchar* a, const WeightColumn* columns, uint k, const int steps,
                     Ring ring, float* sums) {
  UNROLL for (uint i = 0; i < SUMS; ++i) sums[i] = 0;
  if (steps == 0) return ring;
  if (get_local_id(0) == 0) {
    Ring filling = ring;
    NO_UNROLL for (int s = 0; s < min(steps, STAGES); ++s, filling = advanced_ring(filling)) {
      fill_stage(filling, a + s * STEP_BYTES);
    }
  }
  SYNC_WARP();
  a += (STAGES - 1) * STEP_BYTES;
  StepWeights next;
  read_step(columns, k, false, &next);
  UNROLL for (uint i = 0; i < SUMS; ++i) HIDE("+f", sums[i]);
  Ring previous = ring;
  NO_UNROLL for (int step = 0; step < steps; ++step, a += STEP_BYTES) {
    const StepWeights weights = next;
    StepScalings scalings;
    find_scalings(&weights, &scalings);
    start_batch(&weights, &scalings, 0, ring, sums);
    // Only now is the step before sure to be done.
    release_stage(previous, step > 0);
    k += STEP_K;
    read_step(columns, k, false, &next);
    UNROLL for (uint i = BATCH; i < INSTRUCTIONS; i += BATCH) {
      start_batch(&weights, &scalings, i, ring, sums);
    }
    if (get_local_id(0) == 0 && step > 0 && step - 1 + STAGES < steps) {
      await_barrier(empty_barrier(previous), previous.parity);
      fill_stage(previous, a);
    }
    SYNC_WARP();
    previous = ring;
    ring = advanced_ring(ring);
  }
  HIDDEN("wgmma.wait_group.sync.aligned 0;");
  UNROLL for (uint i = 0; i < SUMS; ++i) HIDE("+f", sums[i]);
  release_stage(previous, true);
  return ring;
}

GROUP_KERNEL void dequant_wgmma(PRODUCT_PARAMETERS) {
  // The swizzle works on addresses, and repeats every 1024 bytes.
  local uint4 unaligned[(MAIN_BYTES + 1024) / 16 + STAGES];
  ASSERT_FITS(unaligned);
  local float* memory =
      (local float*)((local uchar*)unaligned + (-LOCAL_ADDRESS(unaligned) & 1023));
  const Epilogue epilogue = EPILOGUE;
  const uint group = get_group_id(0);
  const bool split = group >= args.schedule.whole_tiles;
  Ring ring = {LOCAL_ADDRESS(memory), STAGES, 0, 0};
  init_ring(ring, 1, WARPS_ACROSS, own_warp(), THREADS / 32);

  Segment segment = first_segment(args.schedule, group);
  do {
    // Bulk copies must see what work-items did to local memory.
    HIDDEN("fence.proxy.async.shared::cta;");
    barrier(CLK_LOCAL_MEM_FENCE);
    const TileOrigin origin = tile_origin(args.schedule, segment.tile);
    const global ushort* tile = (const global ushort*)a + matrix_offset(args.a, origin.batch) +
                                origin.row / M0 * args.a.stride;
    WeightColumn columns[N0];
    own_columns(b + matrix_offset(args.b, rhs_batch(args, indices, origin.batch)), args, origin,
                false, columns);
    float sums[SUMS];
    ring = multiply((const global uchar*)tile + segment.first_step * (size_t)STEP_BYTES, columns,
                    segment.first_step * STEP_K,
                    min(segment.steps, CEIL_DIV(args.k, STEP_K) - segment.first_step), ring, sums);
    finish_sums(sums);

    barrier(CLK_LOCAL_MEM_FENCE);
    stage_sums(sums, memory);
    barrier(CLK_LOCAL_MEM_FENCE);
    global float* slot = partials + (split ? slot_offset(args.schedule, group, segment.tile) : 0);
    write_pass(memory, 0, origin, split, slot, epilogue, args);
    reduce_in_kernel(partials, arrivals, (local uint*)memory, segment.tile, origin, epilogue, args);
    segment = next_segment(segment);
  } while (segment.steps > 0);
}
