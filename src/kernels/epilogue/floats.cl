// From a sum to an element of C: activation(alpha * sum + beta * C + bias) * gated + residual.

#include "epilogue/output_type.cl"

typedef struct {
  global output_t* c;
  const global output_t* bias;
  const global output_t* gated;
  const global output_t* residual;
} Epilogue;

#define EPILOGUE_PARAMETERS                                                               \
  global output_t *c, const global output_t *restrict bias, const global output_t *gated, \
      const global output_t *residual
#define EPILOGUE \
  { c, bias, gated, residual }

// Comparisons rather than clamp(), so that a NaN stays a NaN.
#define CLAMPED(type, value, out) \
  ((value) < (out).low ? (type)((out).low) : (value) > (out).high ? (type)((out).high) : (value))

// The smooth ones are x times a factor that falls to 0, so x stops short of −∞, where that is NaN.
// GELU's tanh form is x·σ(2u), which is the same as x·(1 + tanh(u))/2.
#define DEFINE_ACTIVATE(name, type)                                                      \
  INLINE type name(const type value, const Output out) {                                 \
    if (out.activation == ACTIVATION_NONE) return value;                                 \
    if (out.activation == ACTIVATION_CLAMP) return CLAMPED(type, value, out);            \
    const type x = value < -1e6f ? (type)(-1e6f) : value;                                \
    if (out.activation == ACTIVATION_GELU) return 0.5f * x * (1 + erf(x * 0.70710678f)); \
    const type z =                                                                       \
        out.activation == ACTIVATION_SILU ? x : x * (1.5957691f + 0.071354816f * x * x); \
    return x / (1 + exp(-z));                                                            \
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

// What follows the activation, for the elements at `to`, which `read` reads.
#define DEFINE_GATED_AND_RESIDUAL(name, type, read)                                             \
  INLINE type name(type value, const global output_t* to, const Epilogue epilogue,              \
                   const Output out) {                                                          \
    const ulong at = to - epilogue.c;                                                           \
    if (out.has_gated) value *= read(epilogue.gated + (size_t)(at + out.gated_shift));          \
    if (out.has_residual) value += read(epilogue.residual + (size_t)(at + out.residual_shift)); \
    return value;                                                                               \
  }

DEFINE_GATED_AND_RESIDUAL(with_gated_and_residual, float, OF_C(READ1))
DEFINE_GATED_AND_RESIDUAL(quad_with_gated_and_residual, float4, OF_C(READ4_ALIGNED))

// Serves every layout and activation. Call it from a rolled loop: it is long.
INLINE void finish_element(const float sum, const Epilogue epilogue, const Output out,
                           const Batch batch, const uint row, const uint column) {
  global output_t* to = epilogue.c + c_offset(out, batch, row, column);
  const float value = activate(affine(sum, to, epilogue, out, row, column), out);
  OF_C(WRITE1)(with_gated_and_residual(value, to, epilogue, out), to);
}

// The short way, for `direct` outputs: all that depends on the column is read once.
typedef float Column;

INLINE Column read_column(const Epilogue epilogue, const Output out, const uint column) {
  return out.has_bias ? OF_C(READ1)(epilogue.bias + out.bias_offset + column) : 0;
}

INLINE float finished(const float sum, const Column bias, const Output out) {
  const float value = out.alpha * sum + bias;
  return out.activation == ACTIVATION_CLAMP ? CLAMPED(float, value, out) : value;
}

INLINE void finish_in_column(const float sum, const Column bias, global output_t* to,
                             const Output out) {
  OF_C(WRITE1)(finished(sum, bias, out), to);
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
