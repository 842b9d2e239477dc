// Saves the launch of `combine`: the last work-group to finish its part of a tile adds them all,
// in the same fixed order. No group ever waits for another. OpenCL C 1.2 has no fence between
// work-groups, so this needs inline PTX. The host asks for it only if C is direct and aligned.

#define TILE_QUADS (TILE_M * TILE_N / 4)
// Enough loads in flight to hide their latency.
#define MEETING_QUADS MIN(CEIL_DIV(TILE_QUADS, THREADS), 8)

INLINE void add_parts(const global sum_t* partials, const Parts parts, const uint first_quad,
                      const Corner corner, const Sink sink, const Arguments args) {
  const global sum4_t* from = (const global sum4_t*)(partials + parts.offset) + first_quad;
  sum4_t sums[MEETING_QUADS];
  bool wanted[MEETING_QUADS];
  UNROLL for (uint i = 0; i < MEETING_QUADS; ++i) {
    const uint at = (first_quad + i * THREADS) * 4;
    sums[i] = 0;
    wanted[i] = at < TILE_M * TILE_N && corner.row + at / TILE_N < args.m &&
                corner.column + at % TILE_N < args.n;
  }
  NO_UNROLL for (uint part = 0; part < parts.count; part += 16 / MEETING_QUADS) {
    sum4_t addends[16 / MEETING_QUADS][MEETING_QUADS];
    UNROLL for (uint p = 0; p < 16 / MEETING_QUADS; ++p) {
      UNROLL for (uint i = 0; i < MEETING_QUADS; ++i) {
        addends[p][i] = 0;
        if (wanted[i] && part + p < parts.count) {
          addends[p][i] = from[(part + p) * TILE_QUADS + i * THREADS];
        }
      }
    }
    UNROLL for (uint p = 0; p < 16 / MEETING_QUADS; ++p) {
      UNROLL for (uint i = 0; i < MEETING_QUADS; ++i) sums[i] = sums[i] + addends[p][i];
    }
  }
  UNROLL for (uint i = 0; i < MEETING_QUADS; ++i) {
    const uint at = (first_quad + i * THREADS) * 4;
    const uint column = corner.column + at % TILE_N;
    if (!wanted[i]) continue;
    finish_quad(sums[i], read_column_quad(sink, args.c, column),
                sink.c + c_offset(args.c, corner.batch, corner.row + at / TILE_N, column), args.c);
  }
}

// `arrivals` counts each split tile's finished parts, and is all zeros between launches.
INLINE void meet(const global sum_t* partials, global uint* arrivals, local uint* is_last,
                 const uint tile, const Corner corner, const Sink sink, const Arguments args) {
#if ASYNC
  if (!args.schedule.meets || tile < args.schedule.whole_tiles) return;
  const Parts parts = parts_of(args.schedule, tile);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    uint earlier;
    ARRIVE(earlier, arrivals + (tile - args.schedule.whole_tiles), parts.count - 1);
    *is_last = earlier == parts.count - 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (!*is_last) return;
  NO_UNROLL for (uint quad = get_local_id(0); quad < TILE_QUADS; quad += MEETING_QUADS * THREADS) {
    add_parts(partials, parts, quad, corner, sink, args);
  }
#endif
}
