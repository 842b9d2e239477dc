// Work-group tiles in local memory, for discrete GPUs.
//
//   global --(STAGES - 1 tiles ahead)--> local --(one k ahead)--> registers
//
// A group of LWS_X x LWS_Y x LWS_Z work-items computes TILE_M x TILE_N of C. Each work-item keeps
// M0 x N0 sums, and multiplies K0 of each stage's TILE_K values of k; LWS_Z slices share the rest.

#include "common/accumulators.cl"
#include "common/quad_layout.cl"
#include "epilogue/column_output.cl"
#include "epilogue/group_output.cl"
#include "epilogue/reduce_in_kernel.cl"
#include "tiled/tile_copy.cl"
#if B_IN_BLOCKS
#include "tiled/weights_copy.cl"
#endif

#if !defined(A_PANEL) || !defined(B_PANEL)
#error needs A_PANEL, B_PANEL
#endif

#define A_VALUES TILE_VALUES(A_LAYOUT, TILE_M)
#define STAGE_VALUES (A_VALUES + TILE_VALUES(B_LAYOUT, TILE_N))
#define A_CHUNKS CHUNKS(A_LAYOUT, TILE_M)
#define B_CHUNKS CHUNKS(B_LAYOUT, TILE_N)

INLINE ThreadCoord own_coord(void) {
  const uint id = get_local_id(0) % (LWS_X * LWS_Y);
  const uint z = LWS_Z == 1 ? 0 : get_local_id(0) / (LWS_X * LWS_Y);
#if LWS_Y % 2 == 0
  // 32 neighbours cover 8 x 4 places, zigzagging over row pairs: NVIDIA serves a wide local read in
  // half the time when adjacent lanes share an address, and this makes them do so for A and B.
  const uint across = MIN(LOWEST_BIT(LWS_X), 8);
  const uint pairs = MIN(LOWEST_BIT(LWS_Y / 2), 16 / across);
  const uint patch = id / (2 * across * pairs);
  const ThreadCoord coord = {
      patch % (LWS_X / across) * across + id / 2 % across,
      (patch / (LWS_X / across) * pairs + id / (2 * across) % pairs) * 2 + id % 2, z};
#else
  const ThreadCoord coord = {id % LWS_X, id / LWS_X, z};
#endif
  return coord;
}

// A work-item's `count` values at one k. Its quads lie `spacing` values of x apart.
INLINE void read_fragment(const TileSide side, const local sum_t* own, const uint spacing,
                          const uint count, const uint k, sum_t* fragment) {
  if (KEEPS_K(side.layout, side.extent)) {
    if (k % 4 != 0) return;
    UNROLL for (uint i = 0; i < count; ++i) {
      const uint at = local_offset(side, i / 4 * spacing + i % 4, k);
      scatter_quad(*(const local sum4_t*)(own + at), fragment + k % 8 * count + i, count);
    }
    return;
  }
  UNROLL for (uint i = 0; i < count; i += 4) {
    const uint at = local_offset(side, i / 4 * spacing, k);
    scatter_quad(*(const local sum4_t*)(own + at), fragment + k % 8 * count + i, 1);
  }
}

INLINE void multiply(const global a_t* a, const global b_t* b, const Arguments args,
                     const TileOrigin origin, const uint first_k, const uint depth,
                     const ThreadCoord coord, local sum_t* stages, sum_t* sums) {
  const TileSide a_side = {LHS, A_LAYOUT, A_PANEL, TILE_M};
  const TileSide b_side = {RHS, B_LAYOUT, B_PANEL, TILE_N};
  const int steps = CEIL_DIV(depth, TILE_K);
  const int short_depth = depth - (steps - 1) * TILE_K;
  elements_t a_from[A_CHUNKS];
  int a_counts[A_CHUNKS];
  sum4_t a_staged[A_CHUNKS];
  // Block-quantised weights are read in whole octets, so their short tile is the last of K.
  const uint skipped = B_IN_BLOCKS ? (steps - 1) * TILE_K : 0;
  const size_t a_step = k_stride(A_LAYOUT, A_PANEL, args.a);
  a += matrix_offset(args.a, origin.batch) + (first_k + skipped) * a_step;
  locate_chunks(a_side, a, args.a, origin.row, args.m, a_from, a_counts);
#if B_IN_BLOCKS
  Octet b_staged[OWN_OCTETS];
  uint b_k = first_k;
#define FETCH_B(partial, tile_depth, to)                                                   \
  b_k = (partial) ? first_k + skipped : b_k == first_k + skipped ? first_k : b_k + TILE_K; \
  fetch_weights(b, args, origin.column, b_k, b_staged)
#define STORE_B(to) store_weights(b_staged, args, b_k, to)
#else
  elements_t b_from[B_CHUNKS];
  int b_counts[B_CHUNKS];
  sum4_t b_staged[B_CHUNKS];
  b += first_k * k_stride(B_LAYOUT, B_PANEL, args.b);
  locate_chunks(b_side, b, args.b, origin.column, args.n, b_from, b_counts);
#define FETCH_B(partial, tile_depth, to) \
  fetch_tile(b_side, args.b, b_from, b_counts, partial, tile_depth, to, b_staged)
#define STORE_B(to) store_tile(b_side, b_staged, to)
#endif

#define FETCH(partial, tile_depth, stage)                                                        \
  fetch_tile(a_side, args.a, a_from, a_counts, partial, tile_depth, stages + (stage), a_staged); \
  FETCH_B(partial, tile_depth, stages + (stage) + A_VALUES)
#define STORE(stage)                              \
  store_tile(a_side, a_staged, stages + (stage)); \
  STORE_B(stages + (stage) + A_VALUES)

  // The short tile goes first, so that the loop never tests k.
  FETCH(true, short_depth, 0);
#if B_IN_BLOCKS
  UNROLL for (uint i = 0; i < A_CHUNKS; ++i) a_from[i] =
      (const global a_t*)a_from[i] - depth * a_step;
#endif
  STORE(0);
  commit_copies();
  NO_UNROLL for (int ahead = 1; ahead < STAGES - 1; ++ahead) {
    if (ahead < steps) {
      FETCH(false, TILE_K, ahead * STAGE_VALUES);
      STORE(ahead * STAGE_VALUES);
    }
    commit_copies();
  }
  await_tile();

  const local sum_t* a_own = stages + local_offset(a_side, coord.y * 4, coord.z * K0);
  const local sum_t* b_own = stages + A_VALUES + local_offset(b_side, coord.x * 4, coord.z * K0);
  sum_t a_fragment[8 * M0];
  sum_t b_fragment[8 * N0];
  uint reading = 0;
  uint writing = (STAGES - 1) * STAGE_VALUES;
  read_fragment(a_side, a_own, LWS_Y * 4, M0, 0, a_fragment);
  read_fragment(b_side, b_own, LWS_X * 4, N0, 0, b_fragment);

  NO_UNROLL for (int left = steps; left > 0; --left) {
    if (left >= STAGES) {
      FETCH(false, TILE_K, writing);
    }
    commit_copies();
    UNROLL for (uint k = 0; k < K0; ++k) {
      // The barrier comes one k early: that k's products hide the next tile's first reads.
      if (k == K0 - 1) {
        if (left >= STAGES) {
          STORE(writing);
        }
        await_tile();
        writing = reading;
        reading = reading == (STAGES - 1) * STAGE_VALUES ? 0 : reading + STAGE_VALUES;
      }
      read_fragment(a_side, a_own + reading, LWS_Y * 4, M0, (k + 1) % K0, a_fragment);
      read_fragment(b_side, b_own + reading, LWS_X * 4, N0, (k + 1) % K0, b_fragment);
      add_products(a_fragment + k % 8 * M0, b_fragment + k % 8 * N0, sums);
    }
  }
}

INLINE void write_from_registers(const sum_t* sums, const ThreadCoord coord,
                                 const TileOrigin origin, const bool split, global sum_t* slot,
                                 const Epilogue epilogue, const Arguments args) {
  if (split) {
    slot += row_in_tile(coord.y, 0) * TILE_N + column_in_tile(coord.x, 0);
    UNROLL for (uint i = 0; i < M0; ++i) {
      UNROLL for (uint j = 0; j < N0; j += 4) {
        *(global sum4_t*)(slot + row_in_tile(0, i) * TILE_N + column_in_tile(0, j)) =
            gather_quad(sums + i * N0 + j);
      }
    }
    return;
  }
  const uint row = origin.row + row_in_tile(coord.y, 0);
  const uint column = origin.column + column_in_tile(coord.x, 0);
  global output_t* c = epilogue.c + c_offset(args.c, origin.batch, row, column);
  UNROLL for (uint j = 0; j < N0; j += 4) {
    if (column + column_in_tile(0, j) >= args.n) continue;
    const ColumnQuad column_quad =
        read_column_quad(epilogue, args.c, column + column_in_tile(0, j), true);
    UNROLL for (uint i = 0; i < M0; ++i) {
      if (row + row_in_tile(0, i) >= args.m) continue;
      finish_quad(gather_quad(sums + i * N0 + j), column_quad,
                  c + row_in_tile(0, i) * args.c.row_stride + column_in_tile(0, j), args.c);
    }
  }
}

GROUP_KERNEL void tiled(PRODUCT_PARAMETERS) {
  const Epilogue epilogue = EPILOGUE;
  local sum4_t memory[MAX(STAGES * STAGE_VALUES, LWS_Z * PASS_SUMS) / 4];
  ASSERT_FITS(memory);
  local sum_t* scratch = (local sum_t*)memory;
  const ThreadCoord coord = own_coord();
  const uint group = get_group_id(0);
  const bool split = group >= args.schedule.whole_tiles;
  const bool from_registers = LWS_Z == 1 && (split || (args.c.direct && args.c.aligned));

  Segment segment = first_segment(args.schedule, group);
  do {
    const TileOrigin origin = tile_origin(args.schedule, segment.tile);
    const uint first_k = segment.first_step * TILE_K;
    sum_t sums[SUMS];
    clear_sums(sums);
    multiply(a, b + matrix_offset(args.b, rhs_batch(args, indices, origin.batch)), args, origin,
             first_k, min(segment.steps * TILE_K, args.k - first_k), coord, scratch, sums);
    REMOVE_ZERO_POINTS(sums, origin.row + row_in_tile(coord.y, i),
                       origin.column + column_in_tile(coord.x, j), first_k == 0 && coord.z == 0);

    global sum_t* slot = partials + (split ? slot_offset(args.schedule, group, segment.tile) : 0);
    if (from_registers) write_from_registers(sums, coord, origin, split, slot, epilogue, args);
    NO_UNROLL for (uint pass = 0; pass < (from_registers ? 0 : M0 / PASS_ROWS); ++pass) {
      stage_pass(sums, coord, pass, scratch);
      write_pass(scratch, pass, origin, split, slot, epilogue, args);
    }
    reduce_in_kernel(partials, arrivals, (local uint*)scratch, segment.tile, origin, epilogue,
                     args);
    barrier(CLK_LOCAL_MEM_FENCE);
    segment = next_segment(segment);
  } while (segment.steps > 0);
}
