// From a sum to an element of C: activation(alpha * sum + beta * C + bias).

#include "epilogue/output_type.cl"

typedef struct {
  global output_t* c;
  const global output_t* bias;
} Epilogue;

#define EPILOGUE_PARAMETERS global output_t *c, const global output_t *restrict bias
#define EPILOGUE \
  { c, bias }

// Comparisons rather than clamp(), so that a NaN stays a NaN.
#define CLAMPED(type, value, out) \
  ((value) < (out).low ? (type)((out).low) : (value) > (out).high ? (type)((out).high) : (value))

#define DEFINE_ACTIVATE(name, type)                                                              \
  INLINE type name(const type value, const Output out) {                                         \
    if (out.activation == ACTIVATION_NONE) return value;                                         \
    if (out.activation == ACTIVATION_CLAMP) return CLAMPED(type, value, out);                    \
    if (out.activation == ACTIVATION_GELU) return 0.5f * value * (1 + erf(value * 0.70710678f)); \
    return value / (1 + exp(-value));                                                            \
  }

DEFINE_ACTIVATE(activate, float)
DEFINE_ACTIVATE(activate_quad, float4)

// C is just alpha * sum, in dense rows.
INLINE bool is_plain(const Output out) {
  return out.direct && out.activation == ACTIVATION_NONE && !out.has_bias;
}

// Everything but the activation.
INLINE float affine(const float sum, const global output_t* old, const Epilogue epilogue,
                    const Output out, const uint row, const uint column) {
  float value = out.alpha * sum;
  if (out.beta != 0) value += out.beta * OF_C(READ1)(old);
  if (out.has_bias)
    value += OF_C(READ1)(epilogue.bias + out.bias_offset + (out.is_swapped ? row : column));
  return value;
}

// Serves every layout and activation. Call it from a rolled loop: it is long.
INLINE void finish_element(const float sum, const Epilogue epilogue, const Output out,
                           const uint batch, const uint row, const uint column) {
  global output_t* to = epilogue.c + c_offset(out, batch, row, column);
  OF_C(WRITE1)(activate(affine(sum, to, epilogue, out, row, column), out), to);
}

// The short way, for `direct` outputs: all that depends on the column is read once.
typedef float Column;

INLINE Column read_column(const Epilogue epilogue, const Output out, const uint column) {
  return out.has_bias ? OF_C(READ1)(epilogue.bias + out.bias_offset + column) : 0;
}

INLINE void finish_in_column(const float sum, const Column bias, global output_t* to,
                             const Output out) {
  float value = out.alpha * sum + bias;
  if (out.activation == ACTIVATION_CLAMP) value = CLAMPED(float, value, out);
  OF_C(WRITE1)(value, to);
}

// The same for four columns, whose place in C is aligned.
typedef float4 ColumnQuad;
#define NO_COLUMN_QUAD 0

INLINE float4 read_bias_quad(const global output_t* from, const bool aligned) {
  if (aligned) return OF_C(READ4_ALIGNED)(from);
  return (float4)(OF_C(READ1)(from), OF_C(READ1)(from + 1), OF_C(READ1)(from + 2),
                  OF_C(READ1)(from + 3));
}

INLINE ColumnQuad read_column_quad(const Epilogue epilogue, const Output out, const uint column,
                                   const bool aligned) {
  return out.has_bias ? read_bias_quad(epilogue.bias + out.bias_offset + column, aligned)
                      : (float4)(0);
}

INLINE void finish_quad(const float4 sum, const ColumnQuad bias, global output_t* to,
                        const Output out) {
  float4 value = out.alpha * sum + bias;
  if (out.activation == ACTIVATION_CLAMP) value = CLAMPED(float4, value, out);
  OF_C(WRITE4_ALIGNED)(value, to);
}
