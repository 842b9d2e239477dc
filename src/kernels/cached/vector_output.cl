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

INLINE void finish_vector(const sum_vector_t sums, const uint count, const Epilogue epilogue,
                          const Output out, const Batch batch, const uint row, const uint column) {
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
