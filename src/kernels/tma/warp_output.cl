// Each warp writes its own sums, 16 rows at a time. It has two boxes (see box_output.cl).
//
//   a bias and a clamp at most, aligned   finished in registers --> box --(tensor map)--> C
//   any other C                           sums --> box --> the whole epilogue --> C
//   a split tile                          sums --> slot

#include "tensor_core/box_output.cl"
#include "tma/tensor_map.cl"

#define WARP_COLUMNS (4 * N0)
#define RESULTS_ACROSS (LINE_BYTES / OF_C(BYTES))
// Requantising is too long to unroll.
#define MAY_STORE_BOXES (OF_C(BYTES) > 1)

typedef JOIN(sum_t, 2) sum2_t;

// Where a box keeps the lane's pair from the `lower` half of its j-th fragment.
INLINE local uchar* pair_in(local uchar* box, const uint j, const bool lower, const uint bytes) {
  const uint at = (j * 8 + own_lane() % 4 * 2) * bytes;
  return box + swizzled(own_lane() / 4, at / 16) + at % 16 + (lower ? 8 * LINE_BYTES : 0);
}

INLINE void write_slot(const sum_t* sums, const uint rows, global sum_t* slot) {
  UNROLL for (uint i = 0; i < M0; ++i) {
    const uint row = own_row(i / 2) + i % 2 * 8;
    if (row >= rows) continue;
    UNROLL for (uint j = 0; j < FRAGMENTS_ACROSS; ++j) {
      const sum_t* pair = FRAGMENT(sums, i / 2, j) + i % 2 * 2;
      *(global sum2_t*)(slot + row * TILE_N + own_column(j)) = (sum2_t)(pair[0], pair[1]);
    }
  }
}

#if MAY_STORE_BOXES
INLINE void put_results(const sum_t* pair, const Column left, const Column right, const Output out,
                        local uchar* to) {
#if OF_C(BYTES) == 4
  typedef JOIN(output_t, 2) pair_t;
  *(local pair_t*)to = (pair_t)(finished(pair[0], left, out), finished(pair[1], right, out));
#else
  uint halves;
  __asm__("cvt.rn." OF_C(PTX) "x2.f32 %0, %2, %1;"
          : "=r"(halves)
          : "f"(finished(pair[0], left, out)), "f"(finished(pair[1], right, out)));
  *(local uint*)to = halves;
#endif
}

// For a plain C. Known at compile time, the absence of a bias and a clamp costs nothing.
INLINE Output without_terms(Output out) {
  out = unclamped(out);
  out.has_bias = 0;
  out.lowest = INT_MIN;
  out.highest = INT_MAX;
  return out;
}

// Returns while the last boxes are still on their way.
INLINE void store_boxes(const sum_t* sums, const TileOrigin origin, const Epilogue epilogue,
                        const Output out, const uint n, local uchar* boxes, const ulong map) {
  const uint across = WARP_COLUMNS / RESULTS_ACROSS;
  UNROLL for (uint turn = 0; turn < FRAGMENTS_DOWN * across; ++turn) {
    const uint i = turn / across;
    const uint first = turn % across * RESULTS_ACROSS / 8;
    local uchar* box = boxes + turn % 2 * BOX_BYTES;
    Column columns[RESULTS_ACROSS / 4];
    UNROLL for (uint x = 0; x < RESULTS_ACROSS / 4; ++x) {
      const uint column = origin.column + own_column(first + x / 2) + x % 2;
      columns[x] = read_column(epilogue, out, min(column, n - 1));
    }
    if (turn == 0) AWAIT_STORES(0);
    if (turn >= 2) AWAIT_STORES(1);
    SYNC_WARP();
    UNROLL for (uint at = 0; at < RESULTS_ACROSS / 4; ++at) {
      const uint j = at / 2;
      put_results(FRAGMENT(sums, i, first + j) + at % 2 * 2, columns[2 * j], columns[2 * j + 1],
                  out, pair_in(box, j, at % 2, OF_C(BYTES)));
    }
    HIDDEN("fence.proxy.async.shared::cta;");
    SYNC_WARP();
    if (own_lane() == 0) {
      store_box(map, origin.column + team_column() + first * 8, origin.row + warp_row(i),
                origin.batch, LOCAL_ADDRESS(box));
    }
  }
}
#endif

INLINE void finish_through_box(const sum_t* sums, const TileOrigin origin, const Epilogue epilogue,
                               const Arguments args, local uchar* box) {
  const uint across = WARP_COLUMNS / SUMS_ACROSS;
  NO_UNROLL for (uint turn = 0; turn < FRAGMENTS_DOWN * across; ++turn) {
    SYNC_WARP();
    FOR_KNOWN_TURN(known, turn, FRAGMENTS_DOWN * across) {
      UNROLL for (uint at = 0; at < SUMS_ACROSS / 4; ++at) {
        const sum_t* pair = sums + known * SUMS_ACROSS / 2 + at * 2;
        local sum2_t* to = (local sum2_t*)pair_in(box, at / 2, at % 2, 4);
        *to = (sum2_t)(pair[0], pair[1]);
      }
      __asm__ volatile("" ::: "memory");
    }
    SYNC_WARP();
    const TileOrigin corner = {origin.batch, origin.row + warp_row(turn / across),
                               origin.column + team_column() + turn % across * SUMS_ACROSS};
    finish_box(box, corner, epilogue, args);
  }
}
