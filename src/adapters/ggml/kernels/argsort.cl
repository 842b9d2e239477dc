// The indices that sort each row. A work-item counts the elements that come before its own, which
// for the short rows of an experts' router is quicker than any sorting network.

KERNEL argsort(TENSOR(x), TENSOR(out), const int descending) {
  const uint4 at = position_of_item(x);
  if (at.w >= x.size[3]) return;
  const global float* row = (const global float*)AT(x, (uint4)(0, at.yzw));
  const int own = ordered(row[at.x], descending);
  uint rank = 0;
  for (uint i = 0; i < x.size[0]; ++i) {
    const int other = ordered(row[i], descending);
    rank += other < own || (other == own && i < at.x);
  }
  *(global int*)AT(out, (uint4)(rank, at.yzw)) = at.x;
}
