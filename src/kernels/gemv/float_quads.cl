// Four values of k in dense_steps.cl, as floats: a line for each.

#include "gemv/lhs.cl"

#define QUAD_LINES 4

INLINE void read_a_quad(const global a_t* from, const size_t step, const int left,
                        const bool aligned, sum_t* values) {
  read_a(from, step, left, aligned, values);
}

// The `i`th of four quads that lie side by side in B.
INLINE void read_b_quad(const global b_t* from, const int count, const bool aligned, const int i,
                        sum_t* values) {
  const sum4_t four = read_quad(RHS, from, count, aligned);
  if (B_LAYOUT == ALONG_K) {
    scatter_quad(four, values + i, N0);
  } else {
    scatter_quad(four, values + i * N0, 1);
  }
}

INLINE void add_quad_products(const sum_t* a, const sum_t* b, sum_t* sums) {
  UNROLL for (uint k = 0; k < 4; ++k) add_products(a + k * M0, b + k * N0, sums);
}
