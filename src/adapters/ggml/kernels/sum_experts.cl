// Adds up each token's rows of x, times their `shares`, onto `residual`. Both are optional.

KERNEL sum_experts(TENSOR(x), TENSOR(shares), TENSOR(residual), TENSOR(out)) {
  const uint4 at = position_of_item(out);
  if (at.w >= out.size[3]) return;
  floats sum = 0;
  for (uint slot = 0; slot < x.size[1]; ++slot) {
    const uint4 from = (uint4)(at.x, slot, at.y, 0);
    const float share =
        IS_GIVEN(shares) ? *(const global float*)AT(shares, from % SIZES(shares)) : 1;
    sum += share * load_f32(AT(x, from));
  }
  if (IS_GIVEN(residual)) sum += load_f32(AT(residual, at));
  store_f32(sum, AT(out, at));
}
