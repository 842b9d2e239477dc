// F32. Every type's file gives these names, behind its own prefix. A read gives the type of the
// sums, and a write takes it.

#include "common/macros.cl"

#define F32_T float
#define F32_BYTES 4
#define F32_IS_INTEGER 0

#define F32_READ1(from) (*(from))
#define F32_READN(width, from) JOIN(vload, width)(0, from)
#define F32_READ4_ALIGNED(from) (*(const global float4*)(from))

#define F32_WRITE1(value, to) (*(to) = (value))
#define F32_WRITEN(width, value, to) JOIN(vstore, width)(value, 0, to)
#define F32_WRITE4_ALIGNED(value, to) (*(global float4*)(to) = (value))
