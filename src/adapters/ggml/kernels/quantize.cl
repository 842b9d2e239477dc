// As set_rows, into blocks of 32, with a work-item to a block. With no `rows`, it is a copy.

KERNEL quantize(TENSOR(x), TENSOR(rows), TENSOR(out)) {
  const uint4 at = position_of(get_global_id(0) * 32, SIZES(x));
  if (at.w >= x.size[3]) return;
  ulong row = at.y;
  if (IS_GIVEN(rows)) row = *(const global INDEX*)AT(rows, (uint4)(at.yzw, 0) % SIZES(rows));
  if (row >= out.size[1]) return;
  global char* block = AT(out, (uint4)(at.x / 32, (uint)row, at.zw));
  JOIN(quantize_, OUT_TYPE)((const global float*)AT(x, at), block);
}
