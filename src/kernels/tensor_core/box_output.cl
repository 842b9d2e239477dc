// A warp writes its own sums, so that none waits for another. They pass through a box in local
// memory: 16 swizzled lines (see lines.cl) of 32 sums.

#include "tensor_core/fragment_layout.cl"
#include "tensor_core/lines.cl"
// This needs the first one above.
#include "epilogue/pass.cl"

#define BOX_LINES 16
#define BOX_BYTES (BOX_LINES * LINE_BYTES)
#define SUMS_ACROSS (LINE_BYTES / 4)

// The first row of the warp's i-th row of fragments.
INLINE uint warp_row(const uint i) { return own_row(i) - own_lane() / 4; }

// Registers cannot be indexed, so each of `count` turns has its own copy of the statement that
// follows. If the compiler saw that `known` is `turn`, it would index them in memory.
#define FOR_KNOWN_TURN(known, turn, count) \
  uint turn_bit = 1 << (turn);             \
  HIDE("+r", turn_bit);                    \
  UNROLL for (uint known = 0; known < (count); ++known) if (turn_bit >> known & 1)

// Eight lanes take a line of the box, whose first sum is for `corner`.
INLINE void finish_quads_in(const local uchar* box, const TileOrigin corner,
                            const Epilogue epilogue, const Arguments args) {
  const uint column = corner.column + own_lane() % 8 * 4;
  if (column >= args.n) return;
  const ColumnQuad columns = read_column_quad(epilogue, args.c, column, true);
  QUAD_UNROLL for (uint down = 0; down < BOX_LINES; down += 4) {
    const uint line = down + own_lane() / 8;
    if (corner.row + line >= args.m) continue;
    const sum4_t sum = *(const local sum4_t*)(box + swizzled(line, own_lane() % 8));
    global output_t* to = epilogue.c + c_offset(args.c, corner.batch, corner.row + line, column);
#if !INTEGERS
    if (!args.c.direct) {
      const float4 old = args.c.beta != 0 ? OF_C(READ4_ALIGNED)(to) : 0;
      const float4 value = activate_quad(args.c.alpha * sum + args.c.beta * old + columns, args.c);
      OF_C(WRITE4_ALIGNED)(quad_with_gated_and_residual(value, to, epilogue, args.c), to);
      continue;
    }
#endif
    finish_quad(sum, columns, to, args.c);
  }
}

// The same with a column for each lane, for any layout.
INLINE void finish_elements_in(const local uchar* box, const TileOrigin corner,
                               const Epilogue epilogue, const Arguments args) {
  const uint column = corner.column + own_lane();
  if (column >= args.n) return;
  const uint lines = min(sub_sat(args.m, corner.row), (uint)BOX_LINES);
  box += own_lane() % 4 * 4;
  if (args.c.direct) {
    const Column terms = read_column(epilogue, args.c, column);
    global output_t* to = epilogue.c + c_offset(args.c, corner.batch, corner.row, column);
    QUAD_UNROLL for (uint line = 0; line < lines; ++line, to += args.c.row_stride) {
      finish_in_column(*(const local sum_t*)(box + swizzled(line, own_lane() / 4)), terms, to,
                       args.c);
    }
    return;
  }
  NO_UNROLL for (uint line = 0; line < lines; ++line) {
    finish_element(*(const local sum_t*)(box + swizzled(line, own_lane() / 4)), epilogue, args.c,
                   corner.batch, corner.row + line, column);
  }
}

INLINE void finish_box(const local uchar* box, const TileOrigin corner, const Epilogue epilogue,
                       const Arguments args) {
  if (args.c.by_columns && args.c.aligned) {
    finish_quads_in(box, corner, epilogue, args);
  } else {
    finish_elements_in(box, corner, epilogue, args);
  }
}
