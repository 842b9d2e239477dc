// How wgmma is told of an operand in local memory, in swizzled lines of 128 bytes.

#include "common/macros.cl"

// It starts `skipped` bytes after the local address `tile`. The fields are that place, the bytes to
// the next 64 values of x if lines run along x, the bytes to the next eight lines, and the swizzle.
// Bytes count in units of 16.
INLINE ulong swizzled_descriptor(const uint tile, const uint skipped, const bool along_x) {
  const uint start = (tile & 0x3FFFF) / 16;
  const uint next_x = along_x ? 64 * 128 / 16 : 1;
  const uint next_lines = 8 * 128 / 16;
  return as_ulong((uint2)(start + skipped / 16 + (next_x << 16), next_lines | 1 << 30));
}
