// F16: halves in memory and float32 sums. vload_half needs no extension, and is the device's own
// half load where it has one.

#define element_t half
#define ELEMENT_BYTES 2
#define QUANTIZED 0
#define sum_t float
typedef float4 sum4_t;

#define READ1(from) vload_half(0, from)
#define READN(width, from) JOIN(vload_half, width)(0, from)
#define READ4_ALIGNED(from) widened(*(const global uint2*)(from))
#define READ_FLOATS READN

#define WRITE1(value, to) vstore_half(value, 0, to)
#define WRITEN(width, value, to) JOIN(vstore_half, width)(value, 0, to)
#define WRITE4_ALIGNED(value, to) (*(global uint2*)(to) = narrowed(value))

// NVIDIA turns vloada_half4 and vstorea_half4 into four accesses each. By way of registers it is
// one.

typedef union {
  uint words[2];
  ushort halves[4];
} Halves;

static inline float4 widened(const uint2 words) {
  const Halves bits = {{words.s0, words.s1}};
  return vload_half4(0, (const half*)bits.halves);
}

static inline uint2 narrowed(const float4 values) {
  Halves bits;
#if ASYNC
  __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(bits.words[0]) : "f"(values.s0), "f"(values.s1));
  __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(bits.words[1]) : "f"(values.s2), "f"(values.s3));
#else
  vstore_half4(values, 0, (half*)bits.halves);
#endif
  return (uint2)(bits.words[0], bits.words[1]);
}
