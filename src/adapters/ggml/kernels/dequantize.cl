// Copies the blocks of a quantised cache to halves, with a work-item to eight elements.

KERNEL dequantize(TENSOR(x), TENSOR(out)) {
  const uint4 at = position_of(get_global_id(0) * 8, SIZES(x));
  if (at.w >= x.size[3]) return;
  const float8 elements = JOIN(eight_, TYPE)(AT(x, (uint4)(0, at.yzw)), at.x / 8);
  vstore_half8(elements, 0, (global half*)AT(out, at));
}
