// From an integer sum to an element of C: the bias, requantisation if C holds bytes, and a clamp.

#include "epilogue/output_type.cl"

#define REQUANTIZES (OF_C(BYTES) == 1)

typedef struct {
  global output_t* c;
  const global uint* bias;
  const global int* multipliers;
  const global int* shifts;
} Epilogue;

#define EPILOGUE_PARAMETERS                                                                     \
  global output_t *c, const global uint *restrict bias, const global int *restrict multipliers, \
      const global int *restrict shifts, const global uint *restrict column_sums
#define EPILOGUE \
  { c, bias, multipliers, shifts }

// All that depends on the caller's column.
typedef struct {
  uint bias;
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
  long value = as_int(sum + column.bias);
#if REQUANTIZES
  // Shifting the divisor down in place of the sum up keeps the first rounding exact.
  const int down = 31 + min(column.shift, 0);
  value = min((value * column.multiplier + (1L << (down - 1))) >> down, (long)INT_MAX);
  if (column.shift > 0) {
    value = (value + (1L << (column.shift - 1)) - (value < 0 ? 1 : 0)) >> column.shift;
  }
  value = clamp(value + out.zero, (long)out.lowest, (long)out.highest);
  return (output_t)value;
#else
  return clamp((int)value, out.lowest, out.highest);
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
                           const uint batch, const uint row, const uint column) {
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
