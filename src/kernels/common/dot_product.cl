// The dot product of two words of four bytes, by the device's own instruction where it has one.

#include "common/macros.cl"

// The host defines HAS_KHRONOS_DOT, since some compilers announce that extension and lack it.
#if defined(cl_arm_integer_dot_product_accumulate_int8)
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_accumulate_int8 : enable
#define ARM_DOT(a, b, sum) arm_dot_acc(a, b, sum)
#elif defined(cl_arm_integer_dot_product_int8)
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#define ARM_DOT(a, b, sum) (arm_dot(a, b) + (sum))
#endif

#define FOUR_ONES 0x01010101u

INLINE int4 widened_bytes(const uint word, const bool is_signed) {
  return is_signed ? convert_int4(as_char4(word)) : convert_int4(as_uchar4(word));
}

// The sum wraps, so it is right as a signed number too.
INLINE void add_dot(const uint a, const bool a_signed, const uint b, const bool b_signed,
                    uint* sum) {
#if defined(HAS_KHRONOS_DOT)
  if (a_signed) {
    *sum += b_signed ? dot(as_char4(a), as_char4(b)) : dot(as_char4(a), as_uchar4(b));
  } else {
    *sum += b_signed ? dot(as_uchar4(a), as_char4(b)) : dot(as_uchar4(a), as_uchar4(b));
  }
#else
#if defined(ARM_DOT)
  // Arm's takes no mixed signs.
  if (a_signed == b_signed) {
    *sum = a_signed ? as_uint(ARM_DOT(as_char4(a), as_char4(b), as_int(*sum)))
                    : ARM_DOT(as_uchar4(a), as_uchar4(b), *sum);
    return;
  }
#endif
  const int4 products = widened_bytes(a, a_signed) * widened_bytes(b, b_signed);
  *sum += products.s0 + products.s1 + products.s2 + products.s3;
#endif
}
