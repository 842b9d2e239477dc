// F16: halves in memory and float32 sums. vload_half needs no extension, and is the device's own
// half load where it has one.

#define element_t half
#define ELEMENT_BYTES 2
#define QUANTIZED 0
#define sum_t float
typedef float4 sum4_t;

#define READ1(from) vload_half(0, from)
#define READN(width, from) JOIN(vload_half, width)(0, from)
#define READ4_ALIGNED(from) vloada_half4(0, from)
#define READ_FLOATS READN

#define WRITE1(value, to) vstore_half(value, 0, to)
#define WRITEN(width, value, to) JOIN(vstore_half, width)(value, 0, to)
#define WRITE4_ALIGNED(value, to) vstorea_half4(value, 0, to)
