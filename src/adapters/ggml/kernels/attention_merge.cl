// Joins the parts into which attention_row cut a long cache. Each row of `parts` holds one part's
// sums, then its peak and total.

KERNEL attention_merge(TENSOR(parts), TENSOR(sinks), TENSOR(out)) {
  const uint4 at = position_of(get_global_id(0), SIZES(out));
  if (at.w >= out.size[3]) return;
  const uint count = out.size[0];
  const global char* first = AT(parts, (uint4)(0, 0, at.y, at.w * out.size[2] + at.z));
  float peak = LOWEST, total = 0, sum = 0;
  _Pragma("unroll 8") for (uint i = 0; i < parts.size[1]; ++i) {
    const global float* part = (const global float*)(first + i * parts.stride[1]);
    const float highest = fmax(peak, part[count]);
    const float shrink = exp2(peak - highest);
    const float share = exp2(part[count] - highest);
    total = total * shrink + part[count + 1] * share;
    sum = sum * shrink + part[at.x] * share;
    peak = highest;
  }
  *(global float*)AT(out, at) = sum * normaliser(peak, total, PASS(sinks), at.y);
}
