// Reads A a quad at a time, and converts it later, so that a read waits for nothing.

#include "common/operands.cl"

#if OF_A(BYTES) == 4
typedef uint element_bits_t;
typedef uint4 quad_bits_t;
#else
typedef ushort element_bits_t;
typedef uint2 quad_bits_t;
#endif

// `count` elements exist from `from` on, `step` apart. The rest are zeros.
INLINE quad_bits_t read_quad_bits(const global a_t* from, const size_t step, const int count,
                                  const bool aligned) {
  quad_bits_t bits = 0;
  if (aligned) {
    if (count > 0) bits = *(const global quad_bits_t*)from;
    return bits;
  }
  uint four[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    four[i] = i < count ? ((const global element_bits_t*)from)[i * step] : 0;
  }
#if OF_A(BYTES) == 4
  return vload4(0, four);
#else
  return (uint2)(four[0] | four[1] << 16, four[2] | four[3] << 16);
#endif
}

INLINE float4 quad_from(const quad_bits_t bits) {
#if OF_A(BYTES) == 4
  return as_float4(bits);
#else
  return vload_half4(0, (const half*)&bits);
#endif
}
