// F16. vload_half needs no extension, and is the device's own half load where it has one.

#include "common/macros.cl"

#if !defined(USES_PTX)
#error needs USES_PTX
#endif

#define F16_T half
#define F16_BYTES 2
#define F16_IS_INTEGER 0
#define F16_MAX_EXPONENT 15
#define F16_PTX "f16"

#if defined(SUMS_IN_HALF) && SUMS_IN_HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
// Plain conversions, which a compiler can drop where the kernel converts back.
#define F16_READ1(from) ((float)*(from))
#define F16_READN(width, from) JOIN(convert_float, width)(JOIN(vload, width)(0, from))
#define F16_READ4_ALIGNED(from) convert_float4(*(const global half4*)(from))
#else
#define F16_READ1(from) vload_half(0, from)
#define F16_READN(width, from) JOIN(vload_half, width)(0, from)
#define F16_READ4_ALIGNED(from) f16_widened(*(const global uint2*)(from))
#endif

#define F16_WRITE1(value, to) vstore_half(value, 0, to)
#define F16_WRITEN(width, value, to) JOIN(vstore_half, width)(value, 0, to)
#define F16_WRITE4_ALIGNED(value, to) (*(global uint2*)(to) = f16_narrowed(value))

// NVIDIA turns vloada_half4 and vstorea_half4 into four accesses each. By way of registers it is
// one.

typedef union {
  uint words[2];
  ushort halves[4];
} Halves;

static inline float4 f16_widened(const uint2 words) {
  const Halves bits = {{words.s0, words.s1}};
  return vload_half4(0, (const half*)bits.halves);
}

static inline uint2 f16_narrowed(const float4 values) {
  Halves bits;
#if USES_PTX
  __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(bits.words[0]) : "f"(values.s0), "f"(values.s1));
  __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(bits.words[1]) : "f"(values.s2), "f"(values.s3));
#else
  vstore_half4(values, 0, (half*)bits.halves);
#endif
  return (uint2)(bits.words[0], bits.words[1]);
}
