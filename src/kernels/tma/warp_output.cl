// Each warp writes its own sums, 16 rows at a time, so none waits for another. It has two boxes in
// local memory, of 16 lines each.
//
//   a bias and a clamp at most, aligned   finished in registers --> box --(tensor map)--> C
//   any other C                           sums --> box --> the whole epilogue --> C
//   a split tile                          sums --> slot

#include "tensor_core/fragment_layout.cl"
// This needs the one above.
#include "epilogue/pass.cl"
#include "tma/tensor_map.cl"

#define BOX_LINES 16
#define BOX_BYTES (BOX_LINES * LINE_BYTES)
#define WARP_COLUMNS (4 * N0)
#define RESULTS_ACROSS (LINE_BYTES / OF_C(BYTES))
#define SUMS_ACROSS (LINE_BYTES / 4)
// Requantising is too long to unroll.
#define MAY_STORE_BOXES (OF_C(BYTES) > 1)

typedef JOIN(sum_t, 2) sum2_t;

// The first row of the warp's i-th row of fragments.
INLINE uint warp_row(const uint i) { return own_row(i) - own_lane() / 4; }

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

// Eight lanes take a line of the box, whose first sum is for `corner`.
INLINE void finish_quads_in(const local uchar* box, const TileOrigin corner,
                            const Epilogue epilogue, const Arguments args) {
  const uint column = corner.column + own_lane() % 8 * 4;
  if (column >= args.n) return;
  const ColumnQuad columns = read_column_quad(epilogue, args.c, column, true);
  QUAD_UNROLL for (uint down = 0; down < BOX_LINES; down += 4) {
    const uint line = down + own_lane() / 8;
    if (corner.row + line >= args.m) continue;
    const sum4_t sum = *(const local sum4_t*)(box + swizzled(line, own_lane() % 8));
    global output_t* to = epilogue.c + c_offset(args.c, corner.batch, corner.row + line, column);
#if !INTEGERS
    if (!args.c.direct) {
      const float4 old = args.c.beta != 0 ? OF_C(READ4_ALIGNED)(to) : 0;
      const float4 value = activate_quad(args.c.alpha * sum + args.c.beta * old + columns, args.c);
      OF_C(WRITE4_ALIGNED)(quad_with_gated_and_residual(value, to, epilogue, args.c), to);
      continue;
    }
#endif
    finish_quad(sum, columns, to, args.c);
  }
}

// The same with a column for each lane, for any layout.
INLINE void finish_elements_in(const local uchar* box, const TileOrigin corner,
                               const Epilogue epilogue, const Arguments args) {
  const uint column = corner.column + own_lane();
  if (column >= args.n) return;
  const uint lines = min(sub_sat(args.m, corner.row), (uint)BOX_LINES);
  box += own_lane() % 4 * 4;
  if (args.c.direct) {
    const Column terms = read_column(epilogue, args.c, column);
    global output_t* to = epilogue.c + c_offset(args.c, corner.batch, corner.row, column);
    QUAD_UNROLL for (uint line = 0; line < lines; ++line, to += args.c.row_stride) {
      finish_in_column(*(const local sum_t*)(box + swizzled(line, own_lane() / 4)), terms, to,
                       args.c);
    }
    return;
  }
  NO_UNROLL for (uint line = 0; line < lines; ++line) {
    finish_element(*(const local sum_t*)(box + swizzled(line, own_lane() / 4)), epilogue, args.c,
                   corner.batch, corner.row + line, column);
  }
}

INLINE void finish_through_box(const sum_t* sums, const TileOrigin origin, const Epilogue epilogue,
                               const Arguments args, local uchar* box) {
  const uint across = WARP_COLUMNS / SUMS_ACROSS;
  NO_UNROLL for (uint turn = 0; turn < FRAGMENTS_DOWN * across; ++turn) {
    SYNC_WARP();
    // Registers cannot be indexed, so each turn has its own copy of these stores. If the compiler
    // saw that `known` is `turn`, it would index them in memory.
    uint turn_bit = 1 << turn;
    HIDE("+r", turn_bit);
    UNROLL for (uint known = 0; known < FRAGMENTS_DOWN * across; ++known) {
      if ((turn_bit >> known & 1) == 0) continue;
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
    if (args.c.by_columns && args.c.aligned) {
      finish_quads_in(box, corner, epilogue, args);
    } else {
      finish_elements_in(box, corner, epilogue, args);
    }
  }
}
