// Zeros the rows of `out` whose expert is negative.

KERNEL clear_skipped(TENSOR(experts), TENSOR(out)) {
  const uint4 at = position_of_item(out);
  if (at.w != 0) return;
  if (*(const global int*)AT(experts, (uint4)(at.yz, 0, 0)) < 0) store_f32(0, AT(out, at));
}
