// Copies elements in order, between any two shapes, strides and types.

KERNEL copy(TENSOR(x), TENSOR(out)) {
  const uint4 at = position_of_item(out);
  if (at.w >= out.size[3]) return;
  STORE(OUT_TYPE, LOAD(TYPE, AT(x, position_of_item(x))), AT(out, at));
}
