// Chooses a token's experts from their scores in x. `order` gets them all from the best down, and
// `out` the softmax of the first few, divided by its sum, clamped. A work-group has one token.

KERNEL route(TENSOR(x), TENSOR(order), TENSOR(out), const float least, const float most) {
  local float shared[REDUCTION_FLOATS];
  local float scores[EXPERTS], ranked[EXPERTS];
  const uint4 row = row_of_group(x);
  const uint count = x.size[0];
  FOR_COLUMNS(i, count) scores[i] = load_f32(AT(x, (uint4)(i, row.yzw)));
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  FOR_COLUMNS(i, count) {
    const int own = ordered(scores[i], true);
    uint rank = 0;
    for (uint j = 0; j < count; ++j) {
      const int other = ordered(scores[j], true);
      rank += other < own || (other == own && j < i);
    }
    ranked[rank] = scores[i];
    *(global int*)AT(order, (uint4)(rank, row.yzw)) = i;
  }
  SYNC();

  float total = 0, chosen = 0;
  FOR_COLUMNS(i, count) total += exp(ranked[i] - ranked[0]);
  total = group_sum(total, shared);
  for (uint i = 0; i < out.size[0]; ++i) chosen += exp(ranked[i] - ranked[0]);
  const float divisor = total * fmax(fmin(chosen / total, most), least);
  FOR_COLUMNS(i, out.size[0]) {
    store_f32(exp(ranked[i] - ranked[0]) / divisor, AT(out, (uint4)(i, row.yzw)));
  }
}
