// C's type, in the way of operands.cl.

#include "common/operands.cl"

#if !defined(C_TYPE)
#error needs C_TYPE
#endif

#define OF_C(name) JOIN(C_TYPE, _##name)
#define output_t OF_C(T)
