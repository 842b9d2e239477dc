// Row i of each matrix of x goes to row rows[i] of that matrix of `out`.

KERNEL set_rows(TENSOR(x), TENSOR(rows), TENSOR(out)) {
  const uint4 at = position_of_item(x);
  if (at.w >= x.size[3]) return;
  const ulong row = *(const global INDEX*)AT(rows, (uint4)(at.yzw, 0) % SIZES(rows));
  if (row >= out.size[1]) return;
  STORE(OUT_TYPE, load_f32(AT(x, at)), AT(out, (uint4)(at.x, (uint)row, at.zw)));
}
