// QASYMM8_SIGNED: signed bytes. They widen with their sign, and unsigned sums wrap to the same
// bits.

#include "common/macros.cl"

#define QASYMM8_SIGNED_T char
#define QASYMM8_SIGNED_BYTES 1
#define QASYMM8_SIGNED_IS_INTEGER 1
#define QASYMM8_SIGNED_IS_SIGNED 1
#define QASYMM8_SIGNED_PTX "s8"

#define QASYMM8_SIGNED_READ1(from) ((uint)(int)(*(from)))
#define QASYMM8_SIGNED_READN(width, from) \
  JOIN(as_uint, width)(JOIN(convert_int, width)(JOIN(vload, width)(0, from)))
#define QASYMM8_SIGNED_READ4_ALIGNED(from) as_uint4(convert_int4(*(const global char4*)(from)))

#define QASYMM8_SIGNED_WRITE1(value, to) (*(to) = as_char((uchar)(value)))
#define QASYMM8_SIGNED_WRITE4_ALIGNED(value, to) (*(global uchar4*)(to) = convert_uchar4(value))
