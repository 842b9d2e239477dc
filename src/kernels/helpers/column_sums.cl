// Sums each column of packed 8-bit weights, once, so that products need not. The weights are
// lines along K, padded with zeros to whole chunks of 16. A work-item takes one line.

#include "common/operands.cl"

kernel void column_sums(const global b_t* restrict lines, global uint* restrict sums,
                        const PackArguments args) {
  const uint column = get_global_id(0);
  if (column >= args.extent) return;
  const size_t line = get_global_id(1) * args.extent + column;
  const global JOIN(b_t, 16)* chunks =
      (const global JOIN(b_t, 16)*)(lines + line * args.from.stride);
  int16 sixteen = 0;
  for (uint chunk = 0; chunk < CEIL_DIV(args.k, 16); ++chunk)
    sixteen += convert_int16(chunks[chunk]);
  const int8 eight = sixteen.lo + sixteen.hi;
  const int4 four = eight.lo + eight.hi;
  sums[line] = four.s0 + four.s1 + four.s2 + four.s3;
}
