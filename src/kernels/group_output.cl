// Writes a work-group's sums to C, or to a slot, from local memory. That adds up its slices of K,
// coalesces the stores at any alignment, and needs only one copy of the long epilogue.
//
// A pass holds PASS_ROWS rows of each work-item, for each slice. The kernel's layout file says
// which rows those are (`row_in_pass`), and how far apart they lie (PASS_PITCH).

#define PASS_SUMS (PASS_ROWS * LWS_Y * TILE_N)
#define SLICE_PITCH (PASS_ROWS * LWS_Y * PASS_PITCH)

INLINE uint place_in_pass(const uint at) { return at + at / TILE_N * (PASS_PITCH - TILE_N); }

INLINE void write_quads(const local sum_t* scratch, const uint pass, const Corner corner,
                        const bool split, global sum_t* slot, const Sink sink, const Arguments args) {
  QUAD_UNROLL for (uint at = get_local_id(0) * 4; at < PASS_SUMS; at += THREADS * 4) {
    const uint row = corner.row + row_in_pass(pass, at / TILE_N);
    const uint column = corner.column + at % TILE_N;
    if (row >= args.m || column >= args.n) continue;
    sum4_t sum = *(const local sum4_t*)(scratch + place_in_pass(at));
    UNROLL for (uint z = 1; z < LWS_Z; ++z) {
      sum = sum + *(const local sum4_t*)(scratch + z * SLICE_PITCH + place_in_pass(at));
    }
    if (split) {
      *(global sum4_t*)(slot + row_in_pass(pass, at / TILE_N) * TILE_N + at % TILE_N) = sum;
    } else {
      finish_quad(sum, read_column_quad(sink, args.c, column),
                  sink.c + c_offset(args.c, corner.batch, row, column), args.c);
    }
  }
}

INLINE sum_t sum_of_slices(const local sum_t* scratch, const uint at) {
  sum_t sum = scratch[place_in_pass(at)];
  UNROLL for (uint z = 1; z < LWS_Z; ++z) sum += scratch[z * SLICE_PITCH + place_in_pass(at)];
  return sum;
}

INLINE void write_elements(const local sum_t* scratch, const uint pass, const Corner corner,
                           const Sink sink,
                           const Arguments args) {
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
