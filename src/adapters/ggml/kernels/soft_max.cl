// The softmax of x's scores, with a work-group to a row. `out` may be x.

// A work-item keeps its first few vectors in registers, and works out any others again.
#define HELD 8
#define STEP (THREADS * WIDTH)

// Where x lies among all the scores, which the mask and the sinks are laid out for.
typedef struct {
  uint token, head, sequence;
  uint heads;
} Origin;

typedef struct {
  const global floats* products;
  const global char* mask;
  ulong mask_stride;  // 0 without a mask.
  float slope;
} Row;

INLINE floats scores_at(const Row row, const uint column, const Scoring scoring) {
  floats bias = 0;
  if (row.mask_stride != 0) bias = row.slope * LOAD(MASK_TYPE, row.mask + column * row.mask_stride);
  return score_of(row.products[column / WIDTH], bias, scoring);
}

KERNEL soft_max(TENSOR(x), TENSOR(mask), TENSOR(sinks), TENSOR(out), const Scoring scoring,
                const Origin origin, const float out_scale) {
  local float shared[REDUCTION_FLOATS];
  const uint4 own = row_of_group(x);
  const uint4 among_all = own + (uint4)(0, origin.token, origin.head, origin.sequence);
  const Row row = {(const global floats*)AT(x, own), AT(mask, among_all % max(SIZES(mask), 1u)),
                   mask.stride[0], mask_slope(scoring.max_bias, among_all.z, origin.heads)};
  const uint count = x.size[0];
  const uint first = get_local_id(0) * WIDTH;
#define FOR_HELD(i, column) \
  UNROLL for (uint i = 0, column = first; i < HELD; ++i, column += STEP) if (column < count)
#define FOR_OTHERS(column) for (uint column = first + HELD * STEP; column < count; column += STEP)

  floats held[HELD], peaks = LOWEST, totals = 0;
  FOR_HELD(i, column) held[i] = scores_at(row, column, scoring);
  FOR_HELD(i, column) peaks = fmax(peaks, held[i]);
  FOR_OTHERS(column) peaks = fmax(peaks, scores_at(row, column, scoring));
  const float peak = group_max(FOLD(fmax, peaks), shared);

  FOR_HELD(i, column) totals += held[i] = exp2(held[i] - peak);
  FOR_OTHERS(column) totals += exp2(scores_at(row, column, scoring) - peak);
  const float total = group_sum(FOLD(PLUS, totals), shared);

  const float factor = out_scale * normaliser(peak, total, PASS(sinks), among_all.z);
  global char* to = AT(out, own);
  FOR_HELD(i, column) STORE(OUT_TYPE, held[i] * factor, to + column * out.stride[0]);
  FOR_OTHERS(column) {
    const floats weight = exp2(scores_at(row, column, scoring) - peak);
    STORE(OUT_TYPE, weight * factor, to + column * out.stride[0]);
  }
}
