// How F32 is stored and summed. Kernels touch A and B through these alone, so the other element
// files give the same names.

typedef float element_t;
#define ELEMENT_BYTES 4
#define QUANTIZED 0
#define sum_t float
typedef float4 sum4_t;

#define READ1(from) (*(from))
#define READN(width, from) JOIN(vload, width)(0, from)
#define READ4_ALIGNED(from) (*(const global float4*)(from))
#define READ_FLOATS READN

#define WRITE1(value, to) (*(to) = (value))
#define WRITEN(width, value, to) JOIN(vstore, width)(value, 0, to)
#define WRITE4_ALIGNED(value, to) (*(global float4*)(to) = (value))
