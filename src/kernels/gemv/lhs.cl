// How `gemv` reads A.

#include "common/accumulators.cl"

// Four values of k for one row of A, M0 apart. `left` of them exist.
INLINE void read_a(const global a_t* from, const size_t step, const int left, const bool aligned,
                   sum_t* values) {
  if (A_LAYOUT == ALONG_K) {
    scatter_quad(read_quad(LHS, from, left, aligned), values, M0);
  } else {
    UNROLL for (int k = 0; k < 4; ++k) values[k * M0] =
        k < left ? read_one(LHS, from + k * step) : 0;
  }
}
