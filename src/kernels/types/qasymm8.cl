// QASYMM8: unsigned bytes. They are multiplied as they are, and the zero points are taken out
// afterwards.

#include "common/macros.cl"

#define QASYMM8_T uchar
#define QASYMM8_BYTES 1
#define QASYMM8_IS_INTEGER 1
#define QASYMM8_IS_SIGNED 0
#define QASYMM8_PTX "u8"

#define QASYMM8_READ1(from) ((uint)(*(from)))
#define QASYMM8_READN(width, from) JOIN(convert_uint, width)(JOIN(vload, width)(0, from))
#define QASYMM8_READ4_ALIGNED(from) convert_uint4(*(const global uchar4*)(from))

#define QASYMM8_WRITE1(value, to) (*(to) = (uchar)(value))
#define QASYMM8_WRITE4_ALIGNED(value, to) (*(global uchar4*)(to) = convert_uchar4(value))
