// Copies one operand's tile from global to local memory, in any layout and at any alignment.
//
// The tile is `extent` values of x by TILE_K values of k. The work-group covers it in chunks of
// `width` elements, with neighbouring work-items on neighbouring addresses. An x beyond the matrix
// is clamped, since its sums are thrown away; a k beyond it reads as zero.

#include "common/group.cl"
#include "common/ptx.cl"

#if !defined(STAGES)
#error needs STAGES
#endif

typedef struct {
  int which;  // LHS or RHS.
  int layout;
  uint panel;
  uint extent;
} TileSide;

// In local memory a tile is [k][x], so that one wide read gives four of a work-item's values.
// An operand that runs along K is transposed on the way in, unless it KEEPS_K as [x][k]. That makes
// the copy cheaper and the products dearer, which pays where a work-item has few products.
#define KEEPS_K(layout, extent) \
  ((layout) == ALONG_K && K0 % 8 == 0 && (extent) > 16 && M0 * N0 <= (LWS_Z > 1 ? 64 : 32))
#define TRANSPOSES(layout, extent) ((layout) == ALONG_K && !KEEPS_K(layout, extent))

// Four values of padding, after each k or after every fourth x, spread accesses over the banks.
#define PITCH(layout, extent) ((extent) + ((layout) == ALONG_K ? 4 : 0))
#define TILE_VALUES(layout, extent) \
  (KEEPS_K(layout, extent) ? (extent) * (TILE_K + 1) : TILE_K * PITCH(layout, extent))

// cp.async cannot widen an element. Nor can it transpose a quad, so there it moves single elements.
#define COPIES_ASYNC (USES_PTX && OF_A(BYTES) == 4 && OF_B(BYTES) == 4)
#define CHUNK_WIDTH(layout, extent) (COPIES_ASYNC && TRANSPOSES(layout, extent) ? 1 : 4)
#define LINES(layout, extent) ((layout) == ALONG_K ? (extent) : TILE_K)
#define LINE_CHUNKS(layout, extent) \
  (((layout) == ALONG_K ? TILE_K : (extent)) / CHUNK_WIDTH(layout, extent))
#define LANES(layout, extent)                                            \
  MIN(MIN(LOWEST_BIT(LINE_CHUNKS(layout, extent)), LOWEST_BIT(THREADS)), \
      TRANSPOSES(layout, extent) ? 8 / CHUNK_WIDTH(layout, extent) : THREADS)
#define CHUNKS_ACROSS(layout, extent) (LINE_CHUNKS(layout, extent) / LANES(layout, extent))
#define CHUNKS(layout, extent) \
  (CHUNKS_ACROSS(layout, extent) * CEIL_DIV(LINES(layout, extent), THREADS / LANES(layout, extent)))

typedef struct {
  uint x;
  uint k;
  uint to;       // Its place in the local tile.
  bool present;  // False for work-items that a small tile has no chunk for.
} Chunk;

INLINE uint local_offset(const TileSide side, const uint x, const uint k) {
  if (KEEPS_K(side.layout, side.extent)) return x * TILE_K + x / 4 * 4 + k;
  return k * PITCH(side.layout, side.extent) + x;
}

INLINE Chunk chunk_at(const TileSide side, const uint index) {
  const uint lanes = LANES(side.layout, side.extent);
  const uint across = CHUNKS_ACROSS(side.layout, side.extent);
  const uint lines = LINES(side.layout, side.extent);
  const uint id = get_local_id(0);
  // The work-item's part and the constant part stay apart, so that the latter folds into addresses.
  const uint own_line = id / lanes;
  const uint own_place = id % lanes * CHUNK_WIDTH(side.layout, side.extent);
  const uint line = index / across * (THREADS / lanes);
  const uint place = index % across * lanes * CHUNK_WIDTH(side.layout, side.extent);
  const bool along_k = side.layout == ALONG_K;
  const bool is_additive = !KEEPS_K(side.layout, side.extent) || line % 4 == 0;
  const Chunk chunk = {
      along_k ? own_line + line : own_place + place, along_k ? own_place + place : own_line + line,
      !is_additive ? local_offset(side, own_line + line, own_place + place)
      : along_k    ? local_offset(side, own_line, own_place) + local_offset(side, line, place)
                   : local_offset(side, own_place, own_line) + local_offset(side, place, line),
      line + THREADS / lanes <= lines || own_line + line < lines};
  return chunk;
}

// Where lines along x are not aligned, cp.async moves single elements. A chunk's four are then
// dealt out across the lanes, so that neighbouring work-items keep to neighbouring addresses.
#define DEALS(side) (COPIES_ASYNC && (side).layout == ALONG_X)

INLINE uint dealt_back(const TileSide side) {
  return DEALS(side) ? (uint)get_local_id(0) % LANES(side.layout, side.extent) * 3 : 0;
}

// Where each of a work-item's chunks comes from at the first k, and how many elements follow there.
INLINE void locate_chunks(const TileSide side, elements_t matrix, const Operand operand,
                          const uint first_x, const uint limit, elements_t* from, int* counts) {
  const bool is_dealt = DEALS(side) && !operand.aligned;
  const uint last = side.layout == ALONG_K || is_dealt ? limit - 1 : (limit - 1) & ~3u;
  const size_t step = k_stride(side.layout, side.panel, operand);
  UNROLL for (uint i = 0; i < CHUNKS(side.layout, side.extent); ++i) {
    const Chunk chunk = chunk_at(side, i);
    const uint x = min(first_x + chunk.x - (is_dealt ? dealt_back(side) : 0), last);
    from[i] = advanced(side.which,
                       advanced(side.which, matrix, x_offset(side.layout, side.panel, operand, x)),
                       chunk.k * step);
    counts[i] = side.layout == ALONG_X ? (int)(limit - x) : 4;
  }
}

INLINE void fetch_chunks(const TileSide side, elements_t* from, const int* counts,
                         const bool aligned, const bool partial, const int depth, local sum_t* tile,
                         sum4_t* staged) {
  UNROLL for (uint i = 0; i < CHUNKS(side.layout, side.extent); ++i) {
    const Chunk chunk = chunk_at(side, i);
    if (!chunk.present) continue;
    int count = aligned ? 4 : counts[i];
    if (partial) {
      const int left = depth - (int)chunk.k;
      count = side.layout == ALONG_K ? left : left > 0 ? count : 0;
    }
#if !COPIES_ASYNC
    staged[i] = read_quad(side.which, from[i], count, aligned);
#else
    if (CHUNK_WIDTH(side.layout, side.extent) == 4 && aligned) {
      if (side.extent <= 64 && side.layout == ALONG_K && !partial) {
        // By way of L1, which merges the copies of a clamped x. In L2 they would queue up.
        COPY_ASYNC("ca", "16", tile + chunk.to, from[i]);
      } else if (partial) {
        COPY_ASYNC_OR_ZERO("cg", "16", tile + chunk.to, from[i], count > 0);
      } else {
        COPY_ASYNC("cg", "16", tile + chunk.to, from[i]);
      }
      continue;
    }
    local sum_t* to = tile + chunk.to - dealt_back(side);
    UNROLL for (int element = 0; element < CHUNK_WIDTH(side.layout, side.extent); ++element) {
      const int j = element * (DEALS(side) ? LANES(side.layout, side.extent) : 1);
      if (partial || side.layout == ALONG_X) {
        COPY_ASYNC_OR_ZERO("ca", "4", to + j, (const global float*)from[i] + j, count > j);
      } else {
        COPY_ASYNC("ca", "4", to + j, (const global float*)from[i] + j);
      }
    }
#endif
  }
}

// Starts copying the next `depth` values of k, which is TILE_K unless `partial`.
INLINE void fetch_tile(const TileSide side, const Operand operand, elements_t* from,
                       const int* counts, const bool partial, const int depth, local sum_t* tile,
                       sum4_t* staged) {
  if (side.layout == PANELS || CHUNK_WIDTH(side.layout, side.extent) == 1 || operand.aligned) {
    fetch_chunks(side, from, counts, true, partial, depth, tile, staged);
  } else {
    fetch_chunks(side, from, counts, false, partial, depth, tile, staged);
  }
  const size_t advance = depth * k_stride(side.layout, side.panel, operand);
  UNROLL for (uint i = 0; i < CHUNKS(side.layout, side.extent); ++i) from[i] =
      advanced(side.which, from[i], advance);
}

// Without cp.async, chunks wait in registers while the previous tile is multiplied.
INLINE void store_tile(const TileSide side, const sum4_t* staged, local sum_t* tile) {
  if (COPIES_ASYNC) return;
  UNROLL for (uint i = 0; i < CHUNKS(side.layout, side.extent); ++i) {
    const Chunk chunk = chunk_at(side, i);
    if (!chunk.present) continue;
    local sum_t* to = tile + chunk.to;
    if (TRANSPOSES(side.layout, side.extent)) {
      const uint pitch = PITCH(side.layout, side.extent);
      to[0] = staged[i].s0;
      to[pitch] = staged[i].s1;
      to[2 * pitch] = staged[i].s2;
      to[3 * pitch] = staged[i].s3;
    } else {
      *(local sum4_t*)to = staged[i];
    }
  }
}

// Closes the copies started since the last call into one batch.
INLINE void commit_copies(void) {
#if COPIES_ASYNC
  COMMIT_COPIES();
#endif
}

// Waits until the oldest tile in flight is there for the whole work-group.
INLINE void await_tile(void) {
#if COPIES_ASYNC
  AWAIT_COPIES(STAGES - 2);
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
}
