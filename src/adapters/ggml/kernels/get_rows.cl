// Row i of each matrix of `out` is row rows[i] of that matrix of x.

KERNEL get_rows(TENSOR(x), TENSOR(rows), TENSOR(out)) {
  const uint4 at = position_of_item(out);
  if (at.w >= out.size[3]) return;
  const uint row = *(const global uint*)AT(rows, (uint4)(at.yzw, 0));
  floats value = NAN;
  if (row < x.size[1]) value = LOAD(TYPE, AT(x, (uint4)(at.x, row, at.zw)));
  store_f32(value, AT(out, at));
}
