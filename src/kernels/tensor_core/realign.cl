// Copies a matrix to aligned lines, if its own are skewed (see skewed_lines.cl) or straddle 32-byte
// sectors. Where many tiles read each line, that costs less than dealing with it in each. A
// work-item moves one chunk.
//
// It is part of the tensor cores' programs, so that an odd size needs no build of its own.

#include "tensor_core/skewed_lines.cl"

kernel void realign(const global b_t* restrict from, global b_t* restrict to,
                    const RealignArguments args) {
  const uint line = (uint)get_global_id(0) / args.chunks;
  const uint first = (uint)get_global_id(0) % args.chunks * CHUNK_ELEMENTS;
  if (line >= args.lines || first >= args.length) return;
  const size_t matrix = get_global_id(1);
  from += matrix_offset(args.from, batch_at(matrix, args.inner_batch)) + line * args.from_stride +
          first;
  to += args.to_offset + ((matrix * args.lines + line) * args.chunks * CHUNK_ELEMENTS + first);

  const uint skew = (uint)(ulong)from % 16;
  const global uint4* chunks = (const global uint4*)((const global uchar*)from - skew);
  const uint bytes = min(args.length - first, (uint)CHUNK_ELEMENTS) * ELEMENT_BYTES;
  *(global uint4*)to = shifted(chunks[0], chunks[skew + bytes > 16 ? 1 : 0], skew);
}
