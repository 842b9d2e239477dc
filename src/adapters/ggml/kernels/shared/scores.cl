// What softmax, sorting and attention share. Scores are kept in units of log 2, for the cheaper
// exp2.

// Below every score but a masked one. It is finite, so that no difference of two is a NaN.
#define LOWEST (-FLT_MAX / 2)

typedef struct {
  float scale;
  float cap;  // If CAPPED, a score becomes cap · tanh(score / cap).
  float max_bias;
} Scoring;

// `bias` is what the mask adds. A masked score stays so whatever the product, even a NaN.
INLINE floats score_of(const floats product, const floats bias, const Scoring scoring) {
  floats score = product * scoring.scale;
#if CAPPED
  score = scoring.cap * tanh(score / scoring.cap);
#endif
  return bias == -INFINITY ? bias : (score + bias) * M_LOG2E_F;
}

// ALiBi's factor for a head's mask, which is 1 where `max_bias` is 0.
INLINE float mask_slope(const float max_bias, const uint head, const uint heads) {
  const uint power = 1u << (31 - clz(heads));
  return exp2(-max_bias * (head < power ? head + 1.0f : head - power + 0.5f) / power);
}

// What turns exp2(score − peak), which add up to `total`, into probabilities. A head's sink is one
// more score, with no value. A row that is wholly masked gives zeros.
INLINE float normaliser(const float peak, const float total, TENSOR(sinks), const uint head) {
  float sink = -INFINITY;
  if (IS_GIVEN(sinks)) sink = M_LOG2E_F * *(const global float*)AT(sinks, (uint4)(head, 0, 0, 0));
  const float highest = fmax(peak, sink);
  const float shrink = exp2(peak - highest);
  const float sum = total * shrink + exp2(sink - highest);
  return sum == 0 ? 0 : shrink / sum;
}

// Integers in the floats' order. NaNs have a place too, so the result is always a permutation.
INLINE int ordered(const float value, const int descending) {
  const int bits = as_int(value);
  const int ascending = bits < 0 ? -(bits & INT_MAX) : bits;
  return descending ? -ascending : ascending;
}
