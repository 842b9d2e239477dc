// Four values of k in dense_steps.cl, as bytes: one line of words, for the dot product.

#include "common/word_products.cl"

#define QUAD_LINES 1

INLINE uint read_word(const int side, elements_t from, const int count, const bool aligned) {
  if (aligned) return count > 0 ? *(const global uint*)from : 0;
  return as_uint(convert_uchar4(read_quad(side, from, count, false)));
}

INLINE void read_a_quad(const global a_t* from, const size_t step, const int left,
                        const bool aligned, uint* word) {
  if (A_LAYOUT == ALONG_K) {
    *word = read_word(LHS, from, left, aligned);
    return;
  }
  uint bytes[4];
  UNROLL for (int k = 0; k < 4; ++k) bytes[k] = k < left ? read_one(LHS, from + k * step) : 0;
  *word = as_uint(convert_uchar4(gather_quad(bytes)));
}

// The `i`th of four quads that lie side by side in B. It stays as it lies until it is used, so that
// no read waits for another.
INLINE void read_b_quad(const global b_t* from, const int count, const bool aligned, const int i,
                        uint* words) {
  words[i] = read_word(RHS, (elements_t)from, count, aligned);
}

INLINE void add_quad_products(const uint* a, const uint* b, uint* sums) {
  uint along_k[N0];
  UNROLL for (uint j = 0; j < N0; ++j) {
    along_k[j] = B_LAYOUT == ALONG_K ? b[j] : bytes_at(b + j / 4 * 4, j % 4);
  }
  add_word_products(a, along_k, sums);
}
