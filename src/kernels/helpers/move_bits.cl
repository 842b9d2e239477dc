// Packs block-quantised weights (see common/block_weights.cl), or unpacks them. Either way it only
// moves bits, so one kernel serves every format. A work-item gathers one byte of one plane, and a
// table says where each bit of a record of that plane comes from.

#include "common/arguments.cl"
#include "common/macros.cl"

INLINE size_t byte_at(const Plane plane, const MoveArguments args, const uint row,
                      const uint byte) {
  const uint matrix = row / args.n;
  const uint first = row % args.n / plane.width * plane.width;
  const size_t width = min(plane.width, args.n - first);
  return plane.offset + matrix * plane.matrix_stride + first * plane.stride + plane.start * width +
         (byte / plane.piece * width + row % args.n - first) * plane.piece + byte % plane.piece;
}

kernel void move_bits(const global uchar* restrict from, global uchar* restrict to,
                      const global uint* restrict table, const global Plane* restrict sources,
                      const MoveArguments args) {
  const uint row = (uint)get_global_id(0) / args.to.length;
  const uint byte = (uint)get_global_id(0) % args.to.length;
  if (row >= args.rows) return;
  const uint record = byte / args.to.record_bytes;
  table += byte % args.to.record_bytes * 8;
  uint gathered = 0;
  uint source_byte = 0;
  uint previous = NO_BIT;
  for (uint bit = 0; bit < 8; ++bit) {
    const uint entry = table[bit];
    if (entry == NO_BIT) continue;
    if (entry / 8 != previous) {
      const Plane plane = sources[entry >> 16];
      const uint at = record * plane.record_bytes + (entry & 0xffff) / 8;
      source_byte = at < plane.length ? from[byte_at(plane, args, row, at)] : 0;
      previous = entry / 8;
    }
    gathered |= (source_byte >> entry % 8 & 1) << bit;
  }
  to[byte_at(args.to, args, row, byte)] = gathered;
}
