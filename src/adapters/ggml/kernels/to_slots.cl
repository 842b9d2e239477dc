// Copies each token's row of x, or its row for each expert, to the rows of `out` that `slots`
// names.

KERNEL to_slots(TENSOR(x), TENSOR(slots), TENSOR(out)) {
  const uint4 at = position_of(get_global_id(0) * WIDTH, (uint4)(x.size[0], SIZES(slots).xy, 1));
  if (at.w != 0) return;
  const uint slot = *(const global uint*)AT(slots, (uint4)(at.yz, 0, 0));
  if (slot == UINT_MAX) return;
  store_f32(load_f32(AT(x, at % SIZES(x))), AT(out, (uint4)(at.x, slot, 0, 0)));
}
