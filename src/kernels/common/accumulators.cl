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
