// QASYMM8: bytes in memory, multiplied as they are, with the zero points taken out afterwards.
// Sums are unsigned so that they may wrap on the way: the host has checked that the result fits.

typedef uchar element_t;
#define ELEMENT_BYTES 1
#define QUANTIZED 1
#define sum_t uint
typedef uint4 sum4_t;

#define READ1(from) ((uint)(*(from)))
#define READN(width, from) JOIN(convert_uint, width)(JOIN(vload, width)(0, from))
#define READ4_ALIGNED(from) convert_uint4(*(const global uchar4*)(from))
#define READ_FLOATS(width, from) JOIN(convert_float, width)(JOIN(vload, width)(0, from))

#define WRITE1(value, to) (*(to) = (uchar)(value))
#define WRITE4_ALIGNED(value, to) (*(global uchar4*)(to) = convert_uchar4(value))
