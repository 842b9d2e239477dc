// The dot product of two words of four bytes, by the device's own instruction where it has one.

#include "common/macros.cl"

#if !defined(USES_PTX)
#error needs USES_PTX
#endif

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

// Byte i of each of four words. It makes words along K from those of a matrix that lies along x.
INLINE uint bytes_at(const uint* words, const uint i) {
#if USES_PTX
#define PERMUTE(to, low, high, picks) \
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(to) : "r"(low), "r"(high), "r"(picks))
  uint low;
  uint high;
  uint all;
  PERMUTE(low, words[0], words[1], 0x5140 + i / 2 * 0x2222);
  PERMUTE(high, words[2], words[3], 0x5140 + i / 2 * 0x2222);
  PERMUTE(all, low, high, 0x5410 + i % 2 * 0x2222);
  return all;
#else
  const uint4 four = (uint4)(words[0], words[1], words[2], words[3]);
  return as_uint(convert_uchar4(four >> 8 * i));
#endif
}

// The sum wraps, so it is right as a signed number too.
INLINE void add_dot(const uint a, const bool a_signed, const uint b, const bool b_signed,
                    uint* sum) {
#if USES_PTX
#define DP4A(types) __asm__("dp4a." types " %0, %1, %2, %0;" : "+r"(*sum) : "r"(a), "r"(b))
  if (a_signed && b_signed) DP4A("s32.s32");
  if (a_signed && !b_signed) DP4A("s32.u32");
  if (!a_signed && b_signed) DP4A("u32.s32");
  if (!a_signed && !b_signed) DP4A("u32.u32");
#elif defined(HAS_KHRONOS_DOT)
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
