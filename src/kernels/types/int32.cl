// INT32: the sums of 8-bit operands, as C holds them.

#define INT32_T int
#define INT32_BYTES 4
