// Maps a work-group to tiles of C and ranges of K (see Schedule).
//
//   tiles    | 0 | 1 | 2 |    3    |    4    |    5    |
//   groups   | 0 | 1 | 2 |  3   |  4   |  5    |  6    |     whole_tiles = 3
//   slots                |  0   |1| 2  | 3| 4  |  5    |
//
// A group leaves its sum for a split tile in slot (group + tile), both counted from whole_tiles,
// or just in slot (group) if no share straddles two tiles.
// `combine` then adds each tile's slots in order, so results repeat bit for bit.
//
// The host may set apart the thin edge tiles at the right and the bottom. They then come last,
// and they alone are split: they have few sums to add, so they cost far less than another wave.

#include "common/addressing.cl"

// For a number below 2^31. GPUs have no instruction that divides, and a short launch would spend a
// good part of its time finding its tile. So the host gives the reciprocal's leading 32 bits.
INLINE uint divided(const uint number, const uint divisor, const uint reciprocal) {
  return (uint)((ulong)number * reciprocal >> (63 - clz(divisor - 1)));
}

INLINE Batch batch_of(const Schedule schedule, const uint matrix) {
  const uint outer = divided(matrix, schedule.inner_batch, schedule.by_inner_batch);
  const Batch batch = {matrix - outer * schedule.inner_batch, outer};
  return batch;
}

typedef struct {
  Batch batch;
  uint row;
  uint column;
} TileOrigin;

INLINE TileOrigin edge_tile_origin(const Schedule schedule, const uint in_edges) {
  const uint batch = in_edges / schedule.edge_tiles;
  const uint in_edge = in_edges - batch * schedule.edge_tiles;
  const bool is_right = in_edge < schedule.right_edge_tiles;
  const TileOrigin origin = {
      batch_of(schedule, batch), (is_right ? in_edge : schedule.tiles_m) * schedule.tile_rows,
      (is_right ? schedule.tiles_n : in_edge - schedule.right_edge_tiles) * schedule.tile_columns};
  return origin;
}

INLINE TileOrigin tile_origin(const Schedule schedule, const uint tile) {
  if (schedule.edge_tiles != 0 && tile >= schedule.whole_tiles) {
    return edge_tile_origin(schedule, tile - schedule.whole_tiles);
  }
  const uint matrix_tiles = schedule.tiles_m * schedule.tiles_n;
  const uint matrix = divided(tile, matrix_tiles, schedule.by_matrix_tiles);
  const uint in_matrix = tile - matrix * matrix_tiles;
  const uint whole = schedule.band_rows;
  const uint top = divided(in_matrix, whole * schedule.tiles_n, schedule.by_band_tiles) * whole;
  const uint in_band = in_matrix - top * schedule.tiles_n;
  const uint band_rows = min(whole, schedule.tiles_m - top);
  const uint across = divided(
      in_band, band_rows, band_rows == whole ? schedule.by_band_rows : schedule.by_last_band_rows);
  const TileOrigin origin = {batch_of(schedule, matrix),
                             (top + in_band - across * band_rows) * schedule.tile_rows,
                             across * schedule.tile_columns};
  return origin;
}

// A run of steps through one tile's K.
typedef struct {
  uint tile;
  uint first_step;
  uint steps;
  uint steps_left;  // What the group still owes the next tile.
} Segment;

INLINE Segment first_segment(const Schedule schedule, const uint group) {
  Segment segment = {group, 0, schedule.steps, 0};
  if (group >= schedule.whole_tiles) {
    const uint start = (group - schedule.whole_tiles) * schedule.share;
    const uint earlier_tiles = divided(start, schedule.steps, schedule.by_steps);
    segment.tile = schedule.whole_tiles + earlier_tiles;
    segment.first_step = start - earlier_tiles * schedule.steps;
    segment.steps = min(schedule.share, schedule.steps - segment.first_step);
    segment.steps_left = segment.tile + 1 < schedule.tiles ? schedule.share - segment.steps : 0;
  }
  return segment;
}

// A share is shorter than a tile, so a group has at most two segments.
INLINE Segment next_segment(const Segment segment) {
  const Segment next = {segment.tile + 1, 0, segment.steps_left, 0};
  return next;
}

INLINE size_t slot_offset(const Schedule schedule, const uint group, const uint tile) {
  const size_t slot =
      (group - schedule.whole_tiles) + (tile - schedule.whole_tiles) * schedule.straddles;
  return schedule.partials_offset + slot * schedule.tile_rows * schedule.tile_columns;
}

// The slots that hold a split tile's sums follow one another.
typedef struct {
  size_t offset;
  uint count;
} Parts;

INLINE Parts parts_of(const Schedule schedule, const uint tile) {
  const uint first_step = (tile - schedule.whole_tiles) * schedule.steps;
  const uint first = divided(first_step, schedule.share, schedule.by_share);
  const Parts parts = {
      slot_offset(schedule, schedule.whole_tiles + first, tile),
      divided(first_step + schedule.steps - 1, schedule.share, schedule.by_share) - first + 1};
  return parts;
}
