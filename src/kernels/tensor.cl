// F16 and QASYMM8 on NVIDIA's tensor cores: the kernels `mma` and `wgmma`.
//
//   global --(cp.async, AHEAD tiles ahead)--> local --(mma.cl or wgmma.cl)--> sums in registers

#define AHEAD (STAGES - 1 - TILES_IN_USE)
// wgmma runs by itself, so it starts before the next copies, unless those are needed at once.
#define FETCHES_FIRST (!WGMMA || AHEAD == 1)
#define A_BYTES (TILE_M * LINE_BYTES)
#define STAGE_BYTES (A_BYTES + TILE_N * LINE_BYTES)
#define MAIN_BYTES MAX(STAGES* STAGE_BYTES, SLICE_PITCH * 4)
#define TERM_BYTES (QUANTIZED ? (TILE_M + TILE_N) * 4 : 0)

INLINE uint next_stage(const uint stage) {
  return stage == (STAGES - 1) * STAGE_BYTES ? 0 : stage + STAGE_BYTES;
}

GROUP_KERNEL void tensor(PRODUCT_PARAMETERS) {
  // The swizzle works on addresses, and repeats every 1024 bytes.
  local uint4 unaligned[(MAIN_BYTES + TERM_BYTES + 1024) / 16];
  local uchar* memory = (local uchar*)unaligned + (-LOCAL_ADDRESS(unaligned) & 1023);
  const Sink sink = SINK;
  const Side a_side = {A_LAYOUT, TILE_M, LINES_ALONG_X(A_LAYOUT, TILE_M)};
  const Side b_side = {B_LAYOUT, TILE_N, LINES_ALONG_X(B_LAYOUT, TILE_N)};
  const uint group = get_group_id(0);
  const bool split = group >= args.schedule.whole_tiles;

  Segment segment = first_segment(args.schedule, group);
  do {
    const Corner corner = tile_corner(args.schedule, segment.tile);
    const uint first_k = segment.first_step * TILE_K;
    const int depth = min(segment.steps * TILE_K, args.k - first_k);
    Source a_source = source_of(a_side, a, args.a, corner.batch, corner.row, args.m, first_k);
    Source b_source = source_of(b_side, b, args.b, corner.batch, corner.column, args.n, first_k);
    sum_t sums[M0 * N0];
    UNROLL for (uint i = 0; i < M0 * N0; ++i) sums[i] = 0;
#if QUANTIZED
    uint a_sums[OWN_LINES(TILE_M)] = {0};
    uint b_sums[OWN_LINES(TILE_N)] = {0};
    if (args.c.has_column_sums && first_k == 0) read_column_sums(column_sums, args, corner, b_sums);
#endif

    int unfetched = depth;
    uint writing = 0;
#define FETCH()                                                           \
  if (unfetched > 0) {                                                    \
    fetch_tile(a_side, &a_source, unfetched, memory + writing);           \
    fetch_tile(b_side, &b_source, unfetched, memory + writing + A_BYTES); \
  }                                                                       \
  COMMIT_COPIES();                                                        \
  unfetched -= TILE_K;                                                    \
  writing = next_stage(writing)

    NO_UNROLL for (uint i = 0; i < AHEAD; ++i) { FETCH(); }
    uint reading = 0;
    NO_UNROLL for (int left = depth; left > 0; left -= TILE_K, reading = next_stage(reading)) {
      AWAIT_COPIES(AHEAD - 1);
      publish_tile();
      barrier(CLK_LOCAL_MEM_FENCE);
      if (FETCHES_FIRST) {
        FETCH();
      }
      const uint tile = LOCAL_ADDRESS(memory) + reading;
      multiply_tiles(a_side, b_side, tile, tile + A_BYTES, sums);
      if (!FETCHES_FIRST) {
        FETCH();
      }
#if QUANTIZED
      if (args.b.zero != 0) add_lines(a_side, memory + reading, a_sums);
      if (args.a.zero != 0 && !args.c.has_column_sums) {
        add_lines(b_side, memory + reading + A_BYTES, b_sums);
      }
#endif
      await_older_products();
    }
    await_products(sums);

#if QUANTIZED
    local uint* terms = (local uint*)(memory + MAIN_BYTES);
    share_terms(a_side, a_sums, args.b.zero, depth * args.a.zero * args.b.zero, terms);
    share_terms(b_side, b_sums, args.a.zero, 0, terms + TILE_M);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
#if QUANTIZED
    add_terms(terms, sums);
#endif
    stage_sums(sums, (local sum_t*)memory);
    barrier(CLK_LOCAL_MEM_FENCE);

    global sum_t* slot = partials + (split ? slot_offset(args.schedule, group, segment.tile) : 0);
    write_pass((local sum_t*)memory, 0, corner, split, slot, sink, args);
    meet(partials, arrivals, (local uint*)memory, segment.tile, corner, sink, args);
    barrier(CLK_LOCAL_MEM_FENCE);
    segment = next_segment(segment);
  } while (segment.steps > 0);
}
