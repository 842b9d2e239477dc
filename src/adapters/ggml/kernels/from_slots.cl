// Undoes to_slots, and multiplies by `gated` if there is one. A row with no slot is zeros.

KERNEL from_slots(TENSOR(x), TENSOR(slots), TENSOR(gated), TENSOR(out)) {
  const uint4 at = position_of_item(out);
  if (at.w != 0) return;
  const uint slot = *(const global uint*)AT(slots, (uint4)(at.yz, 0, 0));
  floats value = 0;
  if (slot != UINT_MAX) value = load_f32(AT(x, (uint4)(at.x, slot, 0, 0)));
  if (IS_GIVEN(gated)) value *= load_f32(AT(gated, at));
  store_f32(value, AT(out, at));
}
