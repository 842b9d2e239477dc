// The epilogue of `cached`, a vector at a time. `finish_vector` takes the first `count` lanes.

#include "cached/vector_input.cl"

typedef JOIN(sum_t, VECTOR) sum_vector_t;

#if INTEGERS

// The zero points of B, from this column on.
INLINE vector_t zero_vector(const Epilogue epilogue, const Arguments args, const uint column) {
  Lanes zeros = {(vector_t)(as_int(args.b.zero))};
  if (!args.b.has_zeros) return zeros.whole;
  if (column + VECTOR <= args.n) {
    return READ_FLOATS(OF_B, VECTOR,
                       (const global b_t*)epilogue.zeros + args.c.zeros_offset + column);
  }
  NO_UNROLL for (uint j = 0; j < VECTOR; ++j) zeros.lanes[j] =
      as_int(zero_point(RHS, epilogue, args, column + j));
  return zeros.whole;
}

INLINE sum_vector_t as_sums(const vector_t whole_numbers) {
  return JOIN(as_uint, VECTOR)(JOIN(convert_int, VECTOR)(whole_numbers));
}

INLINE void write_plain_vector(const sum_vector_t sums, global output_t* to, const Output out) {
  JOIN(vstore, VECTOR)(sums, 0, (global uint*)to);
}

typedef JOIN(int, VECTOR) ints_t;
typedef JOIN(long, VECTOR) longs_t;
#define CONVERTED(type, vector) JOIN(JOIN(convert_, type), VECTOR)(vector)
#define READ_INTS(from) JOIN(vload, VECTOR)(0, from)
// Oclgrind 21.10 misreads scalar limits.
#define CLAMP_LANES(type, value, low, high) clamp(value, (type)(low), (type)(high))

// `finished` (see integers.cl) for a vector of columns, with no branch that depends on a lane.
INLINE ints_t finished_vector(const ints_t sums, const Epilogue epilogue, const Output out,
                              const uint column) {
  const ints_t bias = out.has_bias ? READ_INTS(epilogue.bias + out.bias_offset + column) : 0;
#if REQUANTIZES
  longs_t multiplier = out.multiplier;
  longs_t shift = out.shift;
  if (out.is_per_column) {
    multiplier = CONVERTED(long, READ_INTS(epilogue.multipliers + out.multipliers_offset + column));
    shift = CONVERTED(
        long,
        CLAMP_LANES(ints_t, READ_INTS(epilogue.shifts + out.shifts_offset + column), -30, 31));
  }
  longs_t value = (CONVERTED(long, sums) + CONVERTED(long, bias)) * multiplier;
  if (out.rounds_to_even) {
    value = (((value - (~value >> (31 + shift) & 1)) >> (30 + shift)) + 1) >> 1;
  } else {
    const longs_t right = shift & ~(shift >> 63);
    value = ((value >> (30 + shift - right)) + 1) >> 1;
    const longs_t tie = (longs_t)(1) << right >> 1;
    value = (value + tie + (value >> 63 & -tie >> 63)) >> right;
  }
  return CONVERTED(int, CLAMP_LANES(longs_t, value + out.zero, out.lowest, out.highest));
#else
  const ints_t below = bias & bias >> 31;
  return CLAMP_LANES(ints_t, clamp(sums, INT_MIN - below, INT_MAX - (bias - below)) + bias,
                     out.lowest, out.highest);
#endif
}

INLINE void finish_vector(const sum_vector_t sums, const uint count, const Epilogue epilogue,
                          const Output out, const Batch batch, const uint row, const uint column) {
  if (count == VECTOR && out.direct) {
    const ints_t values = finished_vector(JOIN(as_int, VECTOR)(sums), epilogue, out, column);
    JOIN(vstore, VECTOR)
    (CONVERTED(output_t, values), 0, epilogue.c + c_offset(out, batch, row, column));
    return;
  }
  uint lanes[VECTOR];
  JOIN(vstore, VECTOR)(sums, 0, lanes);
  for (uint j = 0; j < count; ++j) finish_element(lanes[j], epilogue, out, batch, row, column + j);
}

#else

#define READ_C_VECTOR(from) OF_C(READN)(VECTOR, from)
DEFINE_ACTIVATE(activate_vector, vector_t)
DEFINE_GATED_AND_RESIDUAL(vector_with_gated_and_residual, vector_t, READ_C_VECTOR)

INLINE void write_plain_vector(const vector_t sums, global output_t* to, const Output out) {
  OF_C(WRITEN)(VECTOR, out.alpha * sums, to);
}

INLINE void finish_vector(const vector_t sums, const uint count, const Epilogue epilogue,
                          const Output out, const Batch batch, const uint row, const uint column) {
  global output_t* c = epilogue.c + c_offset(out, batch, row, column);
  const global output_t* bias = epilogue.bias + out.bias_offset;
  const bool contiguous = count == VECTOR && out.column_stride == 1;
  Lanes value = {sums};
  if (contiguous) {
    value.whole = out.alpha * sums;
    if (out.beta != 0) value.whole += out.beta * OF_C(READN)(VECTOR, c);
    if (out.has_bias && out.is_swapped) value.whole += OF_C(READ1)(bias + row);
    if (out.has_bias && !out.is_swapped) value.whole += OF_C(READN)(VECTOR, bias + column);
  } else {
    NO_UNROLL for (uint j = 0; j < count; ++j) {
      value.lanes[j] =
          affine(value.lanes[j], c + j * out.column_stride, epilogue, out, row, column + j);
    }
  }
  value.whole = activate_vector(value.whole, out);
  if (contiguous) {
    OF_C(WRITEN)(VECTOR, vector_with_gated_and_residual(value.whole, c, epilogue, out), c);
  } else {
    NO_UNROLL for (uint j = 0; j < count; ++j, c += out.column_stride) {
      OF_C(WRITE1)(with_gated_and_residual(value.lanes[j], c, epilogue, out), c);
    }
  }
}

#endif

// Keeps a block's sums in `saved` for the next run of K0, or after the last one writes them to C,
// where `rows` and `columns` are left from the block's first on.
INLINE void finish_run(const sum_vector_t* sums, sum_vector_t* saved, const bool last,
                       const uint rows, const uint columns, const Epilogue epilogue,
                       const Output out, const Batch batch, const uint row, const uint column) {
  if (last && is_plain(out) && M0 <= rows && N0 <= columns) {
    global output_t* to = epilogue.c + c_offset(out, batch, row, column);
    UNROLL for (uint i = 0; i < M0 * VECTORS; ++i) {
      write_plain_vector(sums[i], to + i / VECTORS * out.row_stride + i % VECTORS * VECTOR, out);
    }
    return;
  }
  UNROLL for (uint i = 0; i < M0 * VECTORS; ++i) saved[i] = sums[i];
  if (!last) return;
  NO_UNROLL for (uint i = 0; i < min((uint)M0, rows) * VECTORS; ++i) {
    const uint across = i % VECTORS * VECTOR;
    if (across >= columns) continue;
    finish_vector(saved[i], min(columns - across, (uint)VECTOR), epilogue, out, batch,
                  row + i / VECTORS, column + across);
  }
}
