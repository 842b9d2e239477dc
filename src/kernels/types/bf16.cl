// BF16: the upper half of a float. OpenCL C has no such type, so it is moved as a ushort.

#include "common/macros.cl"

#if !defined(USES_PTX)
#error needs USES_PTX
#endif

#define BF16_T ushort
#define BF16_BYTES 2
#define BF16_IS_INTEGER 0
#define BF16_MAX_EXPONENT 127
#define BF16_PTX "bf16"

#define BF16_READ1(from) as_float((uint)(*(from)) << 16)
#define BF16_READN(width, from) \
  JOIN(as_float, width)(JOIN(convert_uint, width)(JOIN(vload, width)(0, from)) << 16)
#define BF16_READ4_ALIGNED(from) bf16_widened(*(const global uint2*)(from))

// To nearest, with ties to even. A NaN stays a NaN.
#define BF16_ROUNDED(bits)                                \
  (((bits)&0x7fffffff) > 0x7f800000 ? (bits) >> 16 | 0x40 \
                                    : ((bits) + 0x7fff + ((bits) >> 16 & 1)) >> 16)

#define BF16_WRITE1(value, to)               \
  do {                                       \
    const uint bf16_bits = as_uint(value);   \
    *(to) = (ushort)BF16_ROUNDED(bf16_bits); \
  } while (0)
#define BF16_WRITEN(width, value, to)                                                 \
  do {                                                                                \
    const JOIN(uint, width) bf16_bits = JOIN(as_uint, width)(value);                  \
    JOIN(vstore, width)(JOIN(convert_ushort, width)(BF16_ROUNDED(bf16_bits)), 0, to); \
  } while (0)
#define BF16_WRITE4_ALIGNED(value, to) (*(global uint2*)(to) = bf16_narrowed(value))

static inline float4 bf16_widened(const uint2 words) {
  return as_float4(
      (uint4)(words.s0 << 16, words.s0 & 0xffff0000, words.s1 << 16, words.s1 & 0xffff0000));
}

static inline uint2 bf16_narrowed(const float4 values) {
#if USES_PTX
  uint low;
  uint high;
  __asm__("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(low) : "f"(values.s0), "f"(values.s1));
  __asm__("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(high) : "f"(values.s2), "f"(values.s3));
  return (uint2)(low, high);
#else
  const uint4 halves = BF16_ROUNDED(as_uint4(values));
  return halves.even | halves.odd << 16;
#endif
}
