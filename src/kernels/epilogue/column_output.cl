// Writes a pass (see pass.cl) to rows of C that start anywhere, an element at a time.
// A work-item keeps to one column, so that it reads the bias once.

#include "epilogue/pass.cl"

#define SINGLES_ACROSS MIN(LOWEST_BIT(TILE_N), LOWEST_BIT(THREADS))
#define SINGLES_DOWN (THREADS / SINGLES_ACROSS)

INLINE void write_column(const local sum_t* from, const uint pass, const uint rows,
                         global output_t* c, const Column column, const Output out) {
  // Read ahead of the test, or each store would wait for its own load.
  const uint batch = MIN(CEIL_DIV(PASS_LINES, SINGLES_DOWN), 4);
  NO_UNROLL for (uint first = (uint)get_local_id(0) / SINGLES_ACROSS; first < PASS_LINES;
                 first += batch * SINGLES_DOWN) {
    const bool is_even = PASS_LINES % (batch * SINGLES_DOWN) == 0;
    sum_t sums[4];
    UNROLL for (uint i = 0; i < batch; ++i) {
      const uint line = first + i * SINGLES_DOWN;
      sums[i] = sum_of_slices(from + (is_even || line < PASS_LINES ? line : first) * PASS_PITCH);
    }
    UNROLL for (uint i = 0; i < batch; ++i) {
      const uint line = first + i * SINGLES_DOWN;
      const uint row = row_in_pass(pass, line);
      if ((is_even || line < PASS_LINES) && row < rows) {
        finish_in_column(sums[i], column, c + row * out.row_stride, out);
      }
    }
  }
}

#define WRITES_UNALIGNED
INLINE void write_unaligned(const local sum_t* scratch, const uint pass, const TileOrigin origin,
                            const Epilogue epilogue, const Arguments args) {
  const uint rows = args.m - origin.row;
  const uint columns = min(args.n - origin.column, (uint)TILE_N);
  global output_t* c = epilogue.c + c_offset(args.c, origin.batch, origin.row, origin.column);
  FOR_OWN_COLUMNS(own, (uint)get_local_id(0) % SINGLES_ACROSS, SINGLES_ACROSS, columns) {
    const uint x = own < columns ? own : 0;
    write_column(scratch + x, pass, own < columns ? rows : 0, c + x,
                 read_column(epilogue, args.c, origin.column + x), args.c);
  }
}
