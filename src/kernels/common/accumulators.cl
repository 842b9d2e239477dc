// A work-item's M0 x N0 sums. For 8-bit types, the sums of its rows of A and of its columns of B
// follow them, because  Σ(a - za)(b - zb) = Σab - zb·Σa - za·Σb + K·za·zb.

#include "common/product.cl"

#define ROW_SUMS (M0 * N0)
#define COLUMN_SUMS (ROW_SUMS + M0)
#define SUMS (INTEGERS ? COLUMN_SUMS + N0 : M0 * N0)

INLINE void clear_sums(sum_t* sums) { UNROLL for (uint i = 0; i < SUMS; ++i) sums[i] = 0; }

// One value of k.
INLINE void add_products(const sum_t* a, const sum_t* b, sum_t* sums) {
  UNROLL for (uint i = 0; i < M0; ++i) {
    UNROLL for (uint turn = 0; turn < N0; ++turn) {
      // Back and forth, so that each product shares a register with the one before.
      const uint j = i % 2 == 0 ? turn : N0 - 1 - turn;
      sums[i * N0 + j] += a[i] * b[j];
    }
  }
#if INTEGERS
  UNROLL for (uint i = 0; i < M0; ++i) sums[ROW_SUMS + i] += a[i];
  UNROLL for (uint j = 0; j < N0; ++j) sums[COLUMN_SUMS + j] += b[j];
#endif
}

// Of the work-items whose sums will be added up, exactly one `leads`. `row` and `column` are
// expressions in i and j: the place in C of the work-item's i-th row and j-th column.
#if INTEGERS
#define REMOVE_ZERO_POINTS(sums, row, column, leads)                                          \
  UNROLL for (uint i = 0; i < M0; ++i) {                                                      \
    const uint a_zero = zero_point(LHS, epilogue, args, row);                                 \
    const uint centred = sums[ROW_SUMS + i] - ((leads) ? args.k * a_zero : 0);                \
    UNROLL for (uint j = 0; j < N0; ++j) {                                                    \
      sums[i * N0 + j] -=                                                                     \
          zero_point(RHS, epilogue, args, column) * centred + a_zero * sums[COLUMN_SUMS + j]; \
    }                                                                                         \
  }
#else
#define REMOVE_ZERO_POINTS(sums, row, column, leads)
#endif

// Devices agree on a dot product only for unsigned bytes.
#if INTEGERS
#define USES_DOTS (!OF_A(IS_SIGNED) && !OF_B(IS_SIGNED))
#else
#define USES_DOTS 0
#endif

#if USES_DOTS
#if defined(cl_arm_integer_dot_product_int8)
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#define DOT arm_dot
#elif defined(__opencl_c_integer_dot_product_input_4x8bit)
#define DOT dot
#else
INLINE uint dot_of_bytes(const uchar4 a, const uchar4 b) {
  const uint4 products = convert_uint4(a) * convert_uint4(b);
  return products.s0 + products.s1 + products.s2 + products.s3;
}
#define DOT dot_of_bytes
#endif

INLINE uchar4 bytes_of(const uint* values, const uint spacing) {
  return convert_uchar4(
      (uint4)(values[0], values[spacing], values[2 * spacing], values[3 * spacing]));
}

// Four values of k, with the device's integer dot product if it has one.
INLINE void add_dots(const uint* a, const uint* b, uint* sums) {
  UNROLL for (uint i = 0; i < M0; ++i) {
    UNROLL for (uint j = 0; j < N0; ++j) {
      sums[i * N0 + j] += DOT(bytes_of(a + i, M0), bytes_of(b + j, N0));
    }
    sums[ROW_SUMS + i] += DOT(bytes_of(a + i, M0), (uchar4)(1));
  }
  UNROLL for (uint j = 0; j < N0; ++j) sums[COLUMN_SUMS + j] +=
      DOT(bytes_of(b + j, N0), (uchar4)(1));
}
#endif
