// One step of K0 for register blocks, in one of three kinds of arithmetic.
//
//   plain    a value is a float or a widened byte
//   dots     a value is a word of four bytes along K, for the integer dot product
//   halves   a value is an F16. So are the sums of each run of HALF_RUN, which are added as floats

#include "block/read_block.cl"
#include "common/accumulators.cl"

#if !defined(SUMS_IN_HALF)
#error needs SUMS_IN_HALF
#endif

#if INTEGERS && K0 % 4 == 0
#include "block/dot_step.cl"
#elif SUMS_IN_HALF
#include "block/half_step.cl"
#else
#define STEP_LINES K0
typedef sum_t value_t;
typedef struct {
  sum_t all[SUMS];
} Sums;

INLINE void to_values(const sum_t* read, const uint width, value_t* values) {
  UNROLL for (uint i = 0; i < K0 * width; ++i) values[i] = read[i];
}

INLINE void add_step(const value_t* a, const value_t* b, Sums* sums) {
  UNROLL for (uint k = 0; k < K0; ++k) add_products(a + k * M0, b + k * N0, sums->all);
}

INLINE void end_steps(const uint done, const bool last, Sums* sums) {}
#endif

INLINE void read_values(const int layout, elements_t matrix, const Operand operand,
                        const Packing packing, const uint block, const uint extent, const uint step,
                        const uint depth, const bool inner, value_t* values) {
#if STEP_LINES != K0
  if (layout == ARM_BLOCKS ? packing.runs_along_k : layout == ALONG_K && inner) {
    read_words(layout, matrix, operand, packing, block, extent, step, values);
    return;
  }
#endif
  sum_t read[K0 * MAX(M0, N0)];
  read_block(layout, matrix, operand, packing, block, extent, step, depth, inner, read);
  to_values(read, packing.width, values);
}

INLINE void read_a_step(const global a_t* a, const size_t matrix, const Arguments args,
                        const uint block, const uint step, const bool inner, value_t* values) {
  const Packing packing = {LHS, M0, A_RUNS_ALONG_K, A_INTERLEAVED};
  read_values(A_LAYOUT, a + matrix, args.a, packing, block, args.m, step, args.k, inner, values);
}

INLINE void read_b_step(B_PARAMETER b, const size_t matrix, const Arguments args, const uint block,
                        const uint step, const bool inner, value_t* values) {
  const Packing packing = {RHS, N0, B_RUNS_ALONG_K, B_INTERLEAVED};
#if B_IMAGE
  sum_t read[K0 * N0];
  read_image_block(b, matrix, args.b, packing, block, step, read);
  to_values(read, N0, values);
#elif B_IN_BLOCKS
  read_weights(b + matrix, args, block * N0, step * K0, values);
#else
  read_values(B_LAYOUT, b + matrix, args.b, packing, block, args.n, step, args.k, inner, values);
#endif
}

INLINE void multiply_step(const global a_t* a, const size_t a_matrix, B_PARAMETER b,
                          const size_t b_matrix, const Arguments args, const uint block_m,
                          const uint block_n, const uint step, const bool inner, Sums* sums) {
  value_t a_values[STEP_LINES * M0];
  value_t b_values[STEP_LINES * N0];
  // In the other order, Intel's compiler spills bytes.
  read_b_step(b, b_matrix, args, block_n, step, inner, b_values);
  read_a_step(a, a_matrix, args, block_m, step, inner, a_values);
  add_step(a_values, b_values, sums);
  end_steps(step + 1, step + 1 == CEIL_DIV(args.k, K0), sums);
}
