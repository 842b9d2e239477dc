// How F32 elements are stored. Kernels touch A, B, C and the bias through these alone, and
// accumulate in float.

typedef float element_t;

#define READ1(from) (*(from))
#define READN(width, from) JOIN(vload, width)(0, from)
#define READ4_ALIGNED(from) (*(const global float4*)(from))

#define WRITE1(value, to) (*(to) = (value))
#define WRITEN(width, value, to) JOIN(vstore, width)(value, 0, to)
#define WRITE4_ALIGNED(value, to) (*(global float4*)(to) = (value))
