// Saves the launch of `combine`: the last work-group to finish its part of a tile adds them all,
// in the same fixed order. No group ever waits for another. OpenCL C 1.2 has no fence between
// work-groups, so this needs inline PTX. The host asks for it only if C is direct, or the tile
// is so thin that an element at a time will do.

#include "common/group.cl"
#include "common/ptx.cl"

// A barrier for the THREADS work-items that multiply. A kernel that has more defines its own.
#if !defined(SYNC_MULTIPLIERS)
#define SYNC_MULTIPLIERS() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

#define TILE_QUADS (TILE_M * TILE_N / 4)
// Enough loads in flight to hide their latency: several quads, each of several parts.
#define REDUCED_LOADS 16
#define REDUCED_QUADS MIN(CEIL_DIV(TILE_QUADS, THREADS), 8)

// C has `count` columns from the quad's first on.
INLINE void finish_unaligned_quad(const sum4_t sum, const uint column, const uint count,
                                  global output_t* to, const Epilogue epilogue, const Output out) {
  sum_t sums[4];
  scatter_quad(sum, sums, 1);
  UNROLL for (uint j = 0; j < 4; ++j) {
    const Column terms = read_column(epilogue, out, column + min(j, count - 1));
    if (j < count) finish_in_column(sums[j], terms, to + j, out);
  }
}

// Finishes `count` quads, THREADS apart, of a tile that is numbered with `across` quads to a row.
INLINE void add_parts(const global sum_t* partials, const Parts parts, const uint first_quad,
                      const uint count, const uint across, const TileOrigin origin,
                      const Epilogue epilogue, const Arguments args) {
  const global sum4_t* from = (const global sum4_t*)(partials + parts.offset);
  const uint rows = min(args.m - origin.row, (uint)TILE_M);
  const uint columns = args.n - origin.column;
  sum4_t sums[REDUCED_QUADS];
  bool wanted[REDUCED_QUADS];
  UNROLL for (uint i = 0; i < count; ++i) {
    const uint index = first_quad + i * THREADS;
    sums[i] = 0;
    wanted[i] = index / across < rows && index % across * 4 < columns;
  }
  from += first_quad + first_quad / across * (TILE_N / 4 - across);
  const uint together = REDUCED_LOADS / count;
  NO_UNROLL for (uint part = 0; part < parts.count; part += together) {
    sum4_t addends[REDUCED_LOADS];
    UNROLL for (uint at = 0; at < together * count; ++at) {
      addends[at] = 0;
      if (wanted[at % count] && part + at / count < parts.count) {
        addends[at] = from[(part + at / count) * TILE_QUADS + at % count * THREADS];
      }
    }
    UNROLL for (uint at = 0; at < together * count; ++at) {
      sums[at % count] = sums[at % count] + addends[at];
    }
  }
  global output_t* c = epilogue.c + c_offset(args.c, origin.batch, origin.row, origin.column);
  UNROLL for (uint i = 0; i < count; ++i) {
    const uint index = first_quad + i * THREADS;
    const uint x = index % across * 4;
    global output_t* to = c + index / across * args.c.row_stride + x;
    if (!wanted[i]) continue;
    if (args.c.aligned) {
      finish_quad(sums[i], read_column_quad(epilogue, args.c, origin.column + x, true), to, args.c);
    } else {
      finish_unaligned_quad(sums[i], origin.column + x, columns - x, to, epilogue, args.c);
    }
  }
}

INLINE void finish_elements(const global sum_t* partials, const Parts parts,
                            const TileOrigin origin, const Epilogue epilogue,
                            const Arguments args) {
  NO_UNROLL for (uint at = get_local_id(0); at < TILE_M * TILE_N; at += THREADS) {
    if (at / TILE_N >= args.m - origin.row || at % TILE_N >= args.n - origin.column) continue;
    sum_t sum = 0;
    for (uint part = 0; part < parts.count; ++part) {
      sum += partials[parts.offset + part * (TILE_M * TILE_N) + at];
    }
    finish_element(sum, epilogue, args.c, origin.batch, origin.row + at / TILE_N,
                   origin.column + at % TILE_N);
  }
}

INLINE void finish_tile(const global sum_t* partials, const Parts parts, const TileOrigin origin,
                        const Epilogue epilogue, const Arguments args) {
  if (TILE_M <= THIN_TILE_ROWS && !args.c.direct) {
    finish_elements(partials, parts, origin, epilogue, args);
    return;
  }
  const uint across = CEIL_DIV(min(args.n - origin.column, (uint)TILE_N), 4);
  const uint quads = min(args.m - origin.row, (uint)TILE_M) * across;
  if (REDUCED_QUADS > 1 && quads <= MAX(TILE_QUADS / REDUCED_QUADS, THREADS)) {
    // A thin tile has few quads, so each is read from many parts at once.
    NO_UNROLL for (uint index = get_local_id(0); index < quads; index += THREADS) {
      add_parts(partials, parts, index, 1, across, origin, epilogue, args);
    }
    return;
  }
  NO_UNROLL for (uint index = get_local_id(0); index < TILE_QUADS;
                 index += REDUCED_QUADS * THREADS) {
    add_parts(partials, parts, index, REDUCED_QUADS, TILE_N / 4, origin, epilogue, args);
  }
}

// `arrivals` counts each split tile's finished parts, and is all zeros between launches.
INLINE void reduce_in_kernel(const global sum_t* partials, global uint* arrivals,
                             local uint* is_last, const uint tile, const TileOrigin origin,
                             const Epilogue epilogue, const Arguments args) {
#if USES_PTX
  if (!args.schedule.reduces || tile < args.schedule.whole_tiles) return;
  const Parts parts = parts_of(args.schedule, tile);
  SYNC_MULTIPLIERS();
  if (get_local_id(0) == 0) {
    uint earlier;
    ARRIVE(earlier, arrivals + (tile - args.schedule.whole_tiles), parts.count - 1);
    *is_last = earlier == parts.count - 1;
  }
  SYNC_MULTIPLIERS();
  if (*is_last) finish_tile(partials, parts, origin, epilogue, args);
#endif
}
