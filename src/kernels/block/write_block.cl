// Writes a work-item's sums to C, straight from its registers.

#include "common/accumulators.cl"

// Indexing an array at run time would push it out of registers.
INLINE sum_t picked(const sum_t* values, const uint count, const uint spacing, const uint index) {
  uint bits = 0;
  UNROLL for (uint i = 0; i < count; ++i) bits |=
      as_uint(values[i * spacing]) & -(uint)(i == index);
  return JOIN(as_, sum_t)(bits);
}

INLINE void write_block(sum_t* sums, const Epilogue epilogue, const Arguments args,
                        const Batch batch, const uint row, const uint column) {
  REMOVE_ZERO_POINTS(sums, row + i, column + j, true);

  if (N0 % 4 == 0 && args.c.direct && args.c.aligned) {
    UNROLL for (uint j = 0; j + 4 <= N0; j += 4) {
      if (column + j >= args.n) continue;
      const ColumnQuad column_quad = read_column_quad(epilogue, args.c, column + j, true);
      UNROLL for (uint i = 0; i < M0; ++i) {
        if (row + i >= args.m) continue;
        finish_quad(gather_quad(sums + i * N0 + j), column_quad,
                    epilogue.c + c_offset(args.c, batch, row + i, column + j), args.c);
      }
    }
    return;
  }
  NO_UNROLL for (uint i = 0; i < min((uint)M0, args.m - row); ++i) {
    sum_t own_row[N0];
    UNROLL for (uint j = 0; j < N0; ++j) own_row[j] = picked(sums + j, M0, N0, i);
    NO_UNROLL for (uint j = 0; j < min((uint)N0, args.n - column); ++j) {
      finish_element(picked(own_row, N0, 1, j), epilogue, args.c, batch, row + i, column + j);
    }
  }
}
