// A step in F16 arithmetic, two columns at a time (see step.cl).

#include "common/accumulators.cl"

// Longer runs would save little, and lose more to rounding.
#define HALF_RUN 32
#define PAIRS CEIL_DIV(N0, 2)

#define STEP_LINES K0
typedef half value_t;
typedef struct {
  float all[SUMS];
  half2 run[M0 * PAIRS];
} Sums;

// The compiler sees that these were halves, and converts nothing.
INLINE void to_values(const float* read, const uint width, half* values) {
  UNROLL for (uint i = 0; i < K0 * width; ++i) values[i] = (half)read[i];
}

INLINE void add_step(const half* a, const half* b, Sums* sums) {
  UNROLL for (uint k = 0; k < K0; ++k, a += M0, b += N0) {
    UNROLL for (uint i = 0; i < M0; ++i) {
      UNROLL for (uint j = 0; j < N0; j += 2) {
        half2* pair = sums->run + i * PAIRS + j / 2;
        *pair = fma((half2)(a[i]), (half2)(b[j], b[MIN(j + 1, N0 - 1)]), *pair);
      }
    }
  }
}

// Called after each step, when `done` of them have been added.
INLINE void end_steps(const uint done, const bool last, Sums* sums) {
  if (!last && done % (HALF_RUN / K0) != 0) return;
  UNROLL for (uint i = 0; i < M0; ++i) {
    UNROLL for (uint j = 0; j < N0; ++j) {
      const half2 pair = sums->run[i * PAIRS + j / 2];
      sums->all[i * N0 + j] += (float)(j % 2 == 0 ? pair.s0 : pair.s1);
    }
  }
  UNROLL for (uint i = 0; i < M0 * PAIRS; ++i) sums->run[i] = 0;
}
