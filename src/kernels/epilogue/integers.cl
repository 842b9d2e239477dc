// From an integer sum to an element of C: the bias, requantisation if C holds bytes, and a clamp.

#include "epilogue/output_type.cl"

#define REQUANTIZES (OF_C(BYTES) == 1)

typedef struct {
  global output_t* c;
  const global int* bias;
  const global int* multipliers;
  const global int* shifts;
  elements_t zeros;
} Epilogue;

#define EPILOGUE_PARAMETERS                                                                    \
  global output_t *c, const global int *restrict bias, const global int *restrict multipliers, \
      const global int *restrict shifts, const global uint *restrict column_sums,              \
      const global uchar *restrict zeros
#define EPILOGUE \
  { c, bias, multipliers, shifts, zeros }

// Of row x of A, or of column x of B. An x beyond the matrix gets the last one's.
INLINE uint zero_point(const int side, const Epilogue epilogue, const Arguments args,
                       const uint x) {
  const Operand operand = side == LHS ? args.a : args.b;
  if (!operand.has_zeros) return operand.zero;
  const uint last = (side == LHS ? args.m : args.n) - 1;
  return read_one(side, advanced(side, epilogue.zeros, args.c.zeros_offset + min(x, last)));
}

// All that depends on the caller's column.
typedef struct {
  int bias;
  int multiplier;
  int shift;
} Column;

INLINE Column read_column(const Epilogue epilogue, const Output out, const uint index) {
  Column column = {out.has_bias ? epilogue.bias[out.bias_offset + index] : 0, out.multiplier,
                   out.shift};
  if (REQUANTIZES && out.is_per_column) {
    column.multiplier = epilogue.multipliers[out.multipliers_offset + index];
    column.shift = clamp(epilogue.shifts[out.shifts_offset + index], -30, 31);
  }
  return column;
}

INLINE output_t finished(const uint sum, const Column column, const Output out) {
#if REQUANTIZES
  long value = ((long)as_int(sum) + column.bias) * column.multiplier;
  // Shifting the divisor down in place of the sum up keeps the first rounding exact.
  const int down = 31 + (out.rounds_to_even ? column.shift : min(column.shift, 0));
  const long tie = out.rounds_to_even ? ~value >> down & 1 : 0;
  value = (((value - tie) >> (down - 1)) + 1) >> 1;
  if (!out.rounds_to_even && column.shift > 0) {
    value = (value + (1L << (column.shift - 1)) - (value < 0 ? 1 : 0)) >> column.shift;
  }
  return (output_t)clamp(value + out.zero, (long)out.lowest, (long)out.highest);
#else
  // So that adding the bias cannot wrap. These limits are worked out once for a column, and add_sat
  // would cost several instructions for each sum.
  const int held = clamp(as_int(sum), INT_MIN - min(column.bias, 0), INT_MAX - max(column.bias, 0));
  return clamp(held + column.bias, out.lowest, out.highest);
#endif
}

INLINE bool is_plain(const Output out) {
  return !REQUANTIZES && out.direct && out.activation == ACTIVATION_NONE && !out.has_bias;
}

INLINE void finish_in_column(const uint sum, const Column column, global output_t* to,
                             const Output out) {
  *to = finished(sum, column, out);
}

INLINE void finish_element(const uint sum, const Epilogue epilogue, const Output out,
                           const Batch batch, const uint row, const uint column) {
  epilogue.c[c_offset(out, batch, row, column)] =
      finished(sum, read_column(epilogue, out, out.is_swapped ? row : column), out);
}

typedef struct {
  Column s0, s1, s2, s3;
} ColumnQuad;
#define NO_COLUMN_QUAD \
  { 0 }

INLINE ColumnQuad read_column_quad(const Epilogue epilogue, const Output out, const uint column,
                                   const bool aligned) {
  const ColumnQuad four = {
      read_column(epilogue, out, column), read_column(epilogue, out, column + 1),
      read_column(epilogue, out, column + 2), read_column(epilogue, out, column + 3)};
  return four;
}

INLINE void finish_quad(const uint4 sum, const ColumnQuad columns, global output_t* to,
                        const Output out) {
  *(global JOIN(output_t, 4)*)to =
      (JOIN(output_t, 4))(finished(sum.s0, columns.s0, out), finished(sum.s1, columns.s1, out),
                          finished(sum.s2, columns.s2, out), finished(sum.s3, columns.s3, out));
}
