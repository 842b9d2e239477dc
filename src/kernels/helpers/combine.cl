// Adds the partial sums of split tiles in a fixed order, and finishes them.
// A work-item takes one quad: dimension 0 runs over a tile's quads, and dimension 1 over the tiles.

#include "common/schedule.cl"
#include "epilogue/epilogue.cl"

kernel void combine(const global sum_t* restrict partials, EPILOGUE_PARAMETERS,
                    const Arguments args) {
  const Epilogue epilogue = EPILOGUE;
  const Schedule schedule = args.schedule;
  const uint position = get_global_id(0) * 4;
  const uint tile = schedule.whole_tiles + get_global_id(1);
  const uint tile_size = schedule.tile_rows * schedule.tile_columns;
  const TileOrigin origin = tile_origin(schedule, tile);
  const uint row = origin.row + position / schedule.tile_columns;
  const uint column = origin.column + position % schedule.tile_columns;
  if (position >= tile_size || row >= args.m || column >= args.n) return;

  const Parts parts = parts_of(schedule, tile);
  const global sum_t* from = partials + parts.offset + position;
  sum4_t sum = 0;
#pragma unroll 8
  for (uint part = 0; part < parts.count; ++part) {
    sum += *(const global sum4_t*)(from + part * (size_t)tile_size);
  }

  if (args.c.direct && args.c.aligned) {
    finish_quad(sum, read_column_quad(epilogue, args.c, column, true),
                epilogue.c + c_offset(args.c, origin.batch, row, column), args.c);
    return;
  }
  NO_UNROLL for (uint j = column; j < min(column + 4, args.n); ++j) {
    finish_element(sum.s0, epilogue, args.c, origin.batch, row, j);
    sum = sum.s1230;
  }
}
