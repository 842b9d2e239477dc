// The tensor maps of one plan. They hold its sizes and strides, so one launch of `describe` serves
// all its runs on a queue.
//
//   | A | A's last rows | B | B's last columns | a tile's columns of C | the last tile's |
//
// The last tiles have maps of their own, as the engine is slow to fill lines beyond the matrix.
//
// `tma` does not acquire them: with every group at once, that fence takes over 3 microseconds. It
// relies on a launch starting with no maps in the engine's cache (see docs/kernels.md).

#include "tensor_core/box_output.cl"
#include "tma/tensor_map.cl"

#define RESULT 2  // After LHS and RHS.

INLINE global uint* map_of(global uint* arrivals, const Arguments args, const int which,
                           const bool is_last) {
  const uint number = args.maps * TENSOR_MAPS + 2 * which + is_last;
  return arrivals + MOST_REDUCED_TILES + number * (TENSOR_MAP_BYTES / 4);
}

INLINE uint tile_extent(const int which, const Arguments args) {
  return which == LHS ? TILE_M : args.schedule.tile_columns;
}

// A work-item writes each map.
kernel void describe(global uint* arrivals, const Arguments args) {
  const int which = (int)get_global_id(0) / 2;
  const bool is_last = get_global_id(0) % 2;
  global uint* map = map_of(arrivals, args, which, is_last);
  const uint extent = which == LHS ? args.m : args.n;
  const uint whole = tile_extent(which, args);
  const uint own = is_last ? (extent - 1) % whole + 1 : whole;
  const Operand operand = which == LHS ? args.a : args.b;
  if (which == RESULT) {
    write_map(map, OF_C(BYTES), own, args.m, args.c.row_stride, BOX_LINES);
  } else if (which == LHS ? A_SIDE.along_x : B_SIDE.along_x) {
    write_map(map, ELEMENT_BYTES, extent, args.k, operand.k_stride, TILE_K);
  } else {
    write_map(map, ELEMENT_BYTES, args.k, extent, operand.stride, own);
  }
}
