// Writes a pass (see pass.cl) to C, or to a slot for split sums.
//
// The kernel first includes a file that gives `write_unaligned`, for rows that start anywhere.

#include "epilogue/pass.cl"

#if !defined(WRITES_UNALIGNED)
#error needs WRITES_UNALIGNED
#endif

// A work-item keeps to one column of quads for as long as it can, so that only the row changes.
#define WRITERS_ACROSS MIN(LOWEST_BIT(TILE_N / 4), LOWEST_BIT(THREADS))
#define WRITERS_DOWN (THREADS / WRITERS_ACROSS)

INLINE sum4_t quad_of_slices(const local sum_t* from) {
  sum4_t sum = *(const local sum4_t*)from;
  UNROLL for (uint z = 1; z < SLICES; ++z) sum =
      sum + *(const local sum4_t*)(from + z * SLICE_PITCH);
  return sum;
}

// Writes every WRITERS_DOWN-th quad of a column, to C if `finishes` and else to a slot.
INLINE void write_quad_column(const local sum_t* from, const uint pass, const uint rows,
                              const bool finishes, global sum_t* slot, global output_t* c,
                              const ColumnQuad column_quad, const Output out) {
  QUAD_UNROLL for (uint turn = 0; turn < CEIL_DIV(PASS_LINES, WRITERS_DOWN); ++turn) {
    const uint line = (uint)get_local_id(0) / WRITERS_ACROSS + turn * WRITERS_DOWN;
    if (PASS_LINES % WRITERS_DOWN != 0 && line >= PASS_LINES) break;
    const sum4_t sum = quad_of_slices(from + line * PASS_PITCH);
    const uint row = row_in_pass(pass, line);
    if (row >= rows) continue;
    if (finishes) {
      finish_quad(sum, column_quad, c + row * out.row_stride, out);
    } else {
      *(global sum4_t*)(slot + row * TILE_N) = sum;
    }
  }
}

#if !INTEGERS
// The same with the whole epilogue. A few quads go together, so that their loads overlap.
INLINE void write_long_column(const local float* from, const uint pass, const uint rows,
                              global output_t* c, const float4 bias, const Epilogue epilogue,
                              const Output out) {
  const uint batch = UNROLLS_OUTPUT ? MIN(LOWEST_BIT(CEIL_DIV(PASS_LINES, WRITERS_DOWN)), 4) : 1;
  NO_UNROLL for (uint first = (uint)get_local_id(0) / WRITERS_ACROSS; first < PASS_LINES;
                 first += batch * WRITERS_DOWN) {
    float4 values[4];
    UNROLL for (uint i = 0; i < batch; ++i) {
      const uint row = row_in_pass(pass, first + i * WRITERS_DOWN);
      values[i] = out.beta != 0 && row < rows ? OF_C(READ4_ALIGNED)(c + row * out.row_stride) : 0;
    }
    UNROLL for (uint i = 0; i < batch; ++i) {
      const uint line = first + i * WRITERS_DOWN;
      const uint row = row_in_pass(pass, line);
      const float4 value = activate_quad(
          out.alpha * quad_of_slices(from + line * PASS_PITCH) + out.beta * values[i] + bias, out);
      global output_t* to = c + row * out.row_stride;
      if (row < rows)
        OF_C(WRITE4_ALIGNED)(quad_with_gated_and_residual(value, to, epilogue, out), to);
    }
  }
}
#endif

INLINE void write_quads(const local sum_t* scratch, const uint pass, const TileOrigin origin,
                        const bool split, global sum_t* slot, const Epilogue epilogue,
                        const Arguments args) {
  const uint columns = min(args.n - origin.column, (uint)TILE_N);
  global output_t* c = epilogue.c + c_offset(args.c, origin.batch, origin.row, origin.column);
  FOR_OWN_COLUMNS(own, (uint)get_local_id(0) % WRITERS_ACROSS * 4, WRITERS_ACROSS * 4, columns) {
    const uint x = own < columns ? own : 0;
    const uint rows = own < columns ? args.m - origin.row : 0;
    ColumnQuad column_quad = NO_COLUMN_QUAD;
    if (split) {
      write_quad_column(scratch + x, pass, rows, false, slot + x, c, column_quad, args.c);
      continue;
    }
    column_quad = read_column_quad(epilogue, args.c, origin.column + x, true);
#if !INTEGERS
    if (!args.c.direct) {
      write_long_column(scratch + x, pass, rows, c + x, column_quad, epilogue, args.c);
      continue;
    }
#endif
    if (UNROLLS_OUTPUT && args.c.activation == ACTIVATION_NONE) {
      write_quad_column(scratch + x, pass, rows, true, slot, c + x, column_quad, unclamped(args.c));
    } else {
      write_quad_column(scratch + x, pass, rows, true, slot, c + x, column_quad, args.c);
    }
  }
}

INLINE void write_elements(const local sum_t* scratch, const uint pass, const TileOrigin origin,
                           const Epilogue epilogue, const Arguments args) {
  const uint rows = args.m - origin.row;
  const uint columns = args.n - origin.column;
  NO_UNROLL for (uint at = get_local_id(0); at < PASS_LINES * TILE_N; at += THREADS) {
    const uint row = row_in_pass(pass, at / TILE_N);
    if (row >= rows || at % TILE_N >= columns) continue;
    finish_element(sum_of_slices(scratch + at / TILE_N * PASS_PITCH + at % TILE_N), epilogue,
                   args.c, origin.batch, origin.row + row, origin.column + at % TILE_N);
  }
}

// `split` sends the sums to `slot` rather than to C.
INLINE void write_pass(const local sum_t* scratch, const uint pass, const TileOrigin origin,
                       const bool split, global sum_t* slot, const Epilogue epilogue,
                       const Arguments args) {
  if (split || (args.c.by_columns && args.c.aligned)) {
    write_quads(scratch, pass, origin, split, slot, epilogue, args);
  } else if (args.c.direct) {
    write_unaligned(scratch, pass, origin, epilogue, args);
  } else {
    write_elements(scratch, pass, origin, epilogue, args);
  }
}
