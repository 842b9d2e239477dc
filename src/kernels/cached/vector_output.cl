// The epilogue of `cached`, a vector at a time. `finish_vector` takes the first `count` lanes.

#include "cached/vector_input.cl"

typedef JOIN(sum_t, VECTOR) sum_vector_t;

#if INTEGERS

INLINE sum_vector_t as_sums(const vector_t whole_numbers) {
  return JOIN(as_uint, VECTOR)(JOIN(convert_int, VECTOR)(whole_numbers));
}

INLINE void write_plain_vector(const sum_vector_t sums, global output_t* to, const Output out) {
  JOIN(vstore, VECTOR)(sums, 0, (global uint*)to);
}

INLINE void finish_vector(const sum_vector_t sums, const uint count, const Epilogue epilogue,
                          const Output out, const uint batch, const uint row, const uint column) {
  uint lanes[VECTOR];
  JOIN(vstore, VECTOR)(sums, 0, lanes);
  for (uint j = 0; j < count; ++j) finish_element(lanes[j], epilogue, out, batch, row, column + j);
}

#else

DEFINE_ACTIVATE(activate_vector, vector_t)

INLINE void write_plain_vector(const vector_t sums, global output_t* to, const Output out) {
  OF_C(WRITEN)(VECTOR, out.alpha * sums, to);
}

INLINE void finish_vector(const vector_t sums, const uint count, const Epilogue epilogue,
                          const Output out, const uint batch, const uint row, const uint column) {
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
    OF_C(WRITEN)(VECTOR, value.whole, c);
  } else {
    NO_UNROLL for (uint j = 0; j < count; ++j)
        OF_C(WRITE1)(value.lanes[j], c + j * out.column_stride);
  }
}

#endif
