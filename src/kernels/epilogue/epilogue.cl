// The epilogue turns a sum into an element of C. Its two files give the same names.

#include "epilogue/output_type.cl"

#if INTEGERS
#include "epilogue/integers.cl"
#else
#include "epilogue/floats.cl"
#endif
