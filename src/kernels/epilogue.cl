// From a sum to an element of C: activation(alpha * sum + beta * C + bias).

// Comparisons rather than clamp(), so that a NaN stays a NaN.
#define CLAMPED(type, value, out) \
  ((value) < (out).low ? (type)((out).low) : (value) > (out).high ? (type)((out).high) : (value))

#define DEFINE_ACTIVATE(name, type)                                                            \
  INLINE type name(const type value, const Output out) {                                       \
    if (out.activation == ACTIVATION_NONE) return value;                                       \
    if (out.activation == ACTIVATION_CLAMP) return CLAMPED(type, value, out);                  \
    if (out.activation == ACTIVATION_GELU) return 0.5f * value * (1 + erf(value * 0.70710678f)); \
    return value / (1 + exp(-value));                                                          \
  }

DEFINE_ACTIVATE(activate, float)

INLINE size_t c_offset(const Output out, const uint batch, const uint row, const uint column) {
  return out.offset + batch * out.batch_stride + row * out.row_stride + column * out.column_stride;
}

// C is just alpha * sum, in dense rows.
INLINE bool is_plain(const Output out) {
  return out.direct && out.activation == ACTIVATION_NONE && out.bias_along == BIAS_NONE;
}

// Everything but the activation.
INLINE float affine(const float sum, const global element_t* old, const global element_t* bias,
                    const Output out, const uint row, const uint column) {
  float value = out.alpha * sum;
  if (out.beta != 0) value += out.beta * READ1(old);
  if (out.bias_along != BIAS_NONE) {
    value += READ1(bias + out.bias_offset + (out.bias_along == BIAS_ROWS ? row : column));
  }
  return value;
}

// Serves every layout and activation. Call it from a rolled loop: it is long.
INLINE void finish_element(const float sum, global element_t* c, const global element_t* bias,
                           const Output out, const uint batch, const uint row, const uint column) {
  global element_t* to = c + c_offset(out, batch, row, column);
  WRITE1(activate(affine(sum, to, bias, out, row, column), out), to);
}

// The short way, for `direct` and `aligned` outputs: a bias quad serves a whole column of quads.
INLINE float4 read_bias_quad(const global element_t* bias, const Output out, const uint column) {
  return out.bias_along == BIAS_NONE ? (float4)(0) : READ4_ALIGNED(bias + out.bias_offset + column);
}

INLINE void finish_quad(const float4 sum, const float4 bias, global element_t* to,
                        const Output out) {
  float4 value = out.alpha * sum + bias;
  if (out.activation == ACTIVATION_CLAMP) value = CLAMPED(float4, value, out);
  WRITE4_ALIGNED(value, to);
}
