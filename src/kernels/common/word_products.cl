// Adds to a work-item's sums (see accumulators.cl) from words of four bytes along K.

#include "common/accumulators.cl"
#include "common/dot_product.cl"

// A word for each of its rows, and for each of its columns.
INLINE void add_word_products(const uint* a, const uint* b, uint* sums) {
  const bool a_signed = OF_A(IS_SIGNED);
  const bool b_signed = OF_B(IS_SIGNED);
  UNROLL for (uint i = 0; i < M0; ++i) {
    UNROLL for (uint j = 0; j < N0; ++j) add_dot(a[i], a_signed, b[j], b_signed, sums + i * N0 + j);
    add_dot(a[i], a_signed, FOUR_ONES, a_signed, sums + ROW_SUMS + i);
  }
  UNROLL for (uint j = 0; j < N0; ++j) {
    add_dot(FOUR_ONES, b_signed, b[j], b_signed, sums + COLUMN_SUMS + j);
  }
}
