// Sums each column of packed 8-bit weights, once, so that products need not. The weights are
// lines along K, padded with zeros to whole chunks of 16. A work-item takes one line.

#include "common/operands.cl"

kernel void column_sums(const global uchar16* restrict lines, global uint* restrict sums,
                        const PackArguments args) {
  const uint column = get_global_id(0);
  const uint batch = get_global_id(1);
  if (column >= args.extent) return;
  lines += (matrix_offset(args.from, batch) + column * args.from.stride) / 16;
  uint16 sixteen = 0;
  for (uint chunk = 0; chunk < CEIL_DIV(args.k, 16); ++chunk)
    sixteen += convert_uint16(lines[chunk]);
  const uint8 eight = sixteen.lo + sixteen.hi;
  const uint4 four = eight.lo + eight.hi;
  sums[batch * (size_t)args.extent + column] = four.s0 + four.s1 + four.s2 + four.s3;
}
