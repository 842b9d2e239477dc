// Each warp writes its own sums, 16 rows at a time. It has two boxes (see box_output.cl).
//
//   a bias and a clamp at most, aligned   finished in registers --> box --(tensor map)--> C
//   the same, with rows that are not      finished in registers --> box --(shifted_box.cl)--> C
//   any other C                           sums --> box --> the whole epilogue --> C

#include "tensor_core/box_output.cl"
#include "tma/maps.cl"
#include "tma/shifted_box.cl"

#define WARP_COLUMNS (4 * N0)
#define RESULTS_ACROSS (LINE_BYTES / OF_C(BYTES))
// Requantising is too long to unroll.
#define MAY_STORE_BOXES (OF_C(BYTES) > 1)

typedef JOIN(sum_t, 2) sum2_t;

// Where a box keeps the lane's pair of sums from the `lower` half of its j-th fragment.
INLINE local uchar* pair_in(local uchar* box, const uint j, const bool lower) {
  const uint at = (j * 8 + own_lane() % 4 * 2) * 4;
  return box + swizzled(own_lane() / 4, at / 16) + at % 16 + (lower ? 8 * LINE_BYTES : 0);
}

// Whether the rows of C start and end at multiples of 16 bytes.
INLINE bool has_whole_chunks(const global output_t* c, const Arguments args) {
  const ulong sizes = args.n | args.c.row_stride | args.c.batch_stride | args.c.outer_stride;
  return ((ulong)(c + args.c.offset) | sizes * OF_C(BYTES)) % 16 == 0;
}

#if MAY_STORE_BOXES
// Finishes two fragments, whose first is the box's j-th.
INLINE void put_results(const sum_t* sums, const Column* columns, const Output out, const uint j,
                        local uchar* box) {
  uint halves[4];
  UNROLL for (uint at = 0; at < 4; ++at) {
    const Column* own = columns + at / 2 * 2;
#if OF_C(BYTES) == 4
    typedef JOIN(output_t, 2) pair_t;
    *(local pair_t*)pair_in(box, j + at / 2, at % 2) =
        (pair_t)(finished(sums[2 * at], own[0], out), finished(sums[2 * at + 1], own[1], out));
#else
    __asm__("cvt.rn." OF_C(PTX) "x2.f32 %0, %2, %1;"
            : "=r"(halves[at])
            : "f"(finished(sums[2 * at], own[0], out)),
              "f"(finished(sums[2 * at + 1], own[1], out)));
#endif
  }
#if OF_C(BYTES) == 2
  STORE_MATRICES(LOCAL_ADDRESS(box) + swizzled(own_lane() % 16, j + own_lane() / 16), halves);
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

// With `by_map`, it returns while the last boxes are still on their way.
INLINE void store_boxes(const sum_t* sums, const TileOrigin origin, const Epilogue epilogue,
                        const Arguments args, const bool by_map, local uchar* boxes,
                        global uint* arrivals) {
  const global uint* map =
      map_of(arrivals, args, RESULT, args.n - origin.column < args.schedule.tile_columns);
  const uint row = from_first_lane(origin.row + warp_row(0));
  const uint2 matrix =
      coordinates_of(epilogue.c + c_offset(args.c, origin.batch, 0, origin.column));
  UNROLL for (uint left = 0; left < WARP_COLUMNS; left += RESULTS_ACROSS) {
    if (origin.column + left >= args.n) continue;
    Column columns[RESULTS_ACROSS / 4];
    UNROLL for (uint x = 0; x < RESULTS_ACROSS / 4; ++x) {
      const uint own = origin.column + left + own_column(x / 2) + x % 2;
      columns[x] = read_column(epilogue, args.c, min(own, args.n - 1));
    }
    UNROLL for (uint i = 0; i < FRAGMENTS_DOWN; ++i) {
      const uint turn = left / RESULTS_ACROSS * FRAGMENTS_DOWN + i;
      local uchar* box = boxes + turn % 2 * BOX_BYTES;
      if (turn == 0) AWAIT_STORES(0);
      if (turn >= 2) AWAIT_STORES(1);
      SYNC_WARP();
      UNROLL for (uint j = 0; j < RESULTS_ACROSS / 8; j += 2) {
        put_results(FRAGMENT(sums, i, left / 8 + j), columns + 2 * j, args.c, j, box);
      }
      if (by_map) {
        HIDDEN("fence.proxy.async.shared::cta;");
        SYNC_WARP();
        if (is_elected()) store_box(map, matrix, left, row + i * 64, LOCAL_ADDRESS(box));
      } else {
        SYNC_WARP();
        const TileOrigin corner = {origin.batch, row + i * 64, origin.column + left};
        write_shifted_box(box, corner, epilogue.c, args);
      }
    }
  }
}
#endif

INLINE void finish_through_box(const sum_t* sums, const TileOrigin origin, const Epilogue epilogue,
                               const Arguments args, local uchar* box) {
  const uint across = WARP_COLUMNS / SUMS_ACROSS;
  NO_UNROLL for (uint turn = 0; turn < FRAGMENTS_DOWN * across; ++turn) {
    if (origin.column + turn % across * SUMS_ACROSS >= args.n) continue;
    SYNC_WARP();
    FOR_KNOWN_TURN(known, turn, FRAGMENTS_DOWN * across) {
      UNROLL for (uint at = 0; at < SUMS_ACROSS / 4; ++at) {
        const sum_t* pair = sums + known * SUMS_ACROSS / 2 + at * 2;
        local sum2_t* to = (local sum2_t*)pair_in(box, at / 2, at % 2);
        *to = (sum2_t)(pair[0], pair[1]);
      }
      __asm__ volatile("" ::: "memory");
    }
    SYNC_WARP();
    const TileOrigin corner = {origin.batch, origin.row + warp_row(turn / across),
                               origin.column + turn % across * SUMS_ACROSS};
    finish_box(box, corner, epilogue, args);
  }
}

INLINE void write_sums(const sum_t* sums, const TileOrigin origin, const Epilogue epilogue,
                       Arguments args, const bool is_aligned, local uchar* boxes,
                       global uint* arrivals) {
  args.n = min(args.n, origin.column + args.schedule.tile_columns);
  if (!MAY_STORE_BOXES || !args.c.direct) {
    finish_through_box(sums, origin, epilogue, args, boxes);
  }
#if MAY_STORE_BOXES
  else if (!is_aligned) {
    store_boxes(sums, origin, epilogue, args, false, boxes, arrivals);
  } else if (is_plain(args.c)) {
    args.c = without_terms(args.c);
    store_boxes(sums, origin, epilogue, args, true, boxes, arrivals);
  } else {
    store_boxes(sums, origin, epilogue, args, true, boxes, arrivals);
  }
#endif
  SYNC_WARP();
}
