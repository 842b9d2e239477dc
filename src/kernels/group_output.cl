// Writes a work-group's sums to C, or to a slot, from local memory. That adds up its slices of K,
// coalesces the stores at any alignment, and needs only one copy of the long epilogue.
//
// A pass holds PASS_ROWS rows of each work-item, for each slice. The kernel's layout file says
// which rows those are (`row_in_pass`), and how far apart they lie (PASS_PITCH).

#define PASS_SUMS (PASS_ROWS * LWS_Y * TILE_N)
#define SLICE_PITCH (PASS_ROWS * LWS_Y * PASS_PITCH)

INLINE uint place_in_pass(const uint at) { return at + at / TILE_N * (PASS_PITCH - TILE_N); }

#if UNROLLS_OUTPUT
#define QUAD_UNROLL _Pragma("unroll 8")
#else
#define QUAD_UNROLL NO_UNROLL
#endif

// A work-item keeps to one column of quads for as long as it can, so that only the row changes.
#define PASS_LINES (PASS_ROWS * LWS_Y)
#define WRITERS_ACROSS MIN(LOWEST_BIT(TILE_N / 4), LOWEST_BIT(THREADS))
#define WRITERS_DOWN (THREADS / WRITERS_ACROSS)

// Writes every WRITERS_DOWN-th quad of a column, to C if `finishes` and else to a slot.
INLINE void write_quad_column(const local sum_t* from, const uint pass, const uint rows,
                              const bool finishes, global sum_t* slot, global output_t* c,
                              const ColumnQuad column_quad, const Output out) {
  QUAD_UNROLL for (uint turn = 0; turn < CEIL_DIV(PASS_LINES, WRITERS_DOWN); ++turn) {
    const uint line = (uint)get_local_id(0) / WRITERS_ACROSS + turn * WRITERS_DOWN;
    if (PASS_LINES % WRITERS_DOWN != 0 && line >= PASS_LINES) break;
    sum4_t sum = *(const local sum4_t*)(from + line * PASS_PITCH);
    UNROLL for (uint z = 1; z < LWS_Z; ++z) {
      sum = sum + *(const local sum4_t*)(from + z * SLICE_PITCH + line * PASS_PITCH);
    }
    const uint row = row_in_pass(pass, line);
    if (row >= rows) continue;
    if (finishes) {
      finish_quad(sum, column_quad, c + row * out.row_stride, out);
    } else {
      *(global sum4_t*)(slot + row * TILE_N) = sum;
    }
  }
}

INLINE void write_quads(const local sum_t* scratch, const uint pass, const Corner corner,
                        const bool split, global sum_t* slot, const Sink sink,
                        const Arguments args) {
  const uint rows = args.m - corner.row;
  const uint columns = min(args.n - corner.column, (uint)TILE_N);
  global output_t* c = sink.c + c_offset(args.c, corner.batch, corner.row, corner.column);
  NO_UNROLL for (uint x = (uint)get_local_id(0) % WRITERS_ACROSS * 4; x < columns;
                 x += WRITERS_ACROSS * 4) {
    ColumnQuad column_quad = NO_COLUMN_QUAD;
    if (split) {
      write_quad_column(scratch + x, pass, rows, false, slot + x, c, column_quad, args.c);
      continue;
    }
    column_quad = read_column_quad(sink, args.c, corner.column + x);
    if (UNROLLS_OUTPUT && args.c.activation == ACTIVATION_NONE) {
      // Known at compile time, the clamp costs nothing.
      Output unclamped = args.c;
      unclamped.activation = ACTIVATION_NONE;
      write_quad_column(scratch + x, pass, rows, true, slot, c + x, column_quad, unclamped);
    } else {
      write_quad_column(scratch + x, pass, rows, true, slot, c + x, column_quad, args.c);
    }
  }
}

INLINE sum_t sum_of_slices(const local sum_t* scratch, const uint at) {
  sum_t sum = scratch[place_in_pass(at)];
  UNROLL for (uint z = 1; z < LWS_Z; ++z) sum += scratch[z * SLICE_PITCH + place_in_pass(at)];
  return sum;
}

INLINE void write_elements(const local sum_t* scratch, const uint pass, const Corner corner,
                           const Sink sink, const Arguments args) {
  const uint rows = args.m - corner.row;
  const uint columns = args.n - corner.column;
  if (is_plain(args.c)) {
    global output_t* c = sink.c + c_offset(args.c, corner.batch, corner.row, corner.column);
#pragma unroll 4
    for (uint at = get_local_id(0); at < PASS_SUMS; at += THREADS) {
      const uint row = row_in_pass(pass, at / TILE_N);
      if (row >= rows || at % TILE_N >= columns) continue;
      write_plain(sum_of_slices(scratch, at), c + row * args.c.row_stride + at % TILE_N, args.c);
    }
    return;
  }
  NO_UNROLL for (uint at = get_local_id(0); at < PASS_SUMS; at += THREADS) {
    const uint row = row_in_pass(pass, at / TILE_N);
    if (row >= rows || at % TILE_N >= columns) continue;
    finish_element(sum_of_slices(scratch, at), sink, args.c, corner.batch, corner.row + row,
                   corner.column + at % TILE_N);
  }
}

// `split` sends the sums to `slot` rather than to C.
INLINE void write_pass(const local sum_t* scratch, const uint pass, const Corner corner,
                       const bool split, global sum_t* slot, const Sink sink,
                       const Arguments args) {
  if (split || (args.c.direct && args.c.aligned)) {
    write_quads(scratch, pass, corner, split, slot, sink, args);
  } else {
    write_elements(scratch, pass, corner, sink, args);
  }
}
