// Writes a box of finished results (see box_output.cl) to rows of C that start anywhere, which a
// tensor map cannot. Eight lanes take a row, and cut it where its own address is aligned:
//
//     | head |  chunk  |  chunk  | ... |  chunk  | rest |

#include "tensor_core/box_output.cl"
#include "tensor_core/skewed_lines.cl"

// The result that starts `at` bytes into a line.
INLINE void copy_result(const local uchar* box, const uint line, const uint at, global uchar* row) {
  const local uchar* from = box + swizzled(line, at / 16) + at % 16;
  if (OF_C(BYTES) == 2) *(global ushort*)(row + at) = *(const local ushort*)from;
  if (OF_C(BYTES) == 4) *(global uint*)(row + at) = *(const local uint*)from;
}

INLINE void write_shifted_box(const local uchar* box, const TileOrigin corner, global output_t* c,
                              const Arguments args) {
  const uint bytes = min(args.n - corner.column, (uint)(LINE_BYTES / OF_C(BYTES))) * OF_C(BYTES);
  const uint lines = min(sub_sat(args.m, corner.row), (uint)BOX_LINES);
  const uint own = own_lane() % 8;
  c += c_offset(args.c, corner.batch, corner.row + own_lane() / 8, corner.column);
  NO_UNROLL for (uint line = own_lane() / 8; line < lines; line += 4, c += 4 * args.c.row_stride) {
    global uchar* row = (global uchar*)c;
    const uint head = min(-(uint)(ulong)row % 16, bytes);
    const uint rest = bytes - (bytes - head) % 16;
    const uint4 first = *(const local uint4*)(box + swizzled(line, own));
    const uint4 second = *(const local uint4*)(box + swizzled(line, (own + 1) % 8));
    if (head + own * 16 < rest)
      *(global uint4*)(row + head + own * 16) = shifted(first, second, head);
    const uint at = own * OF_C(BYTES);
    if (at < head) copy_result(box, line, at, row);
    if (rest + at < bytes) copy_result(box, line, rest + at, row);
  }
}
