// Adds the partial sums of split tiles in a fixed order, and finishes them.
// A work-item takes one quad: dimension 0 runs over a tile's quads, and dimension 1 over the tiles.

kernel void combine(const global float* restrict partials, global element_t* c,
                    const global element_t* restrict bias, const Arguments args) {
  const Schedule schedule = args.schedule;
  const uint position = get_global_id(0) * 4;
  const uint tile = schedule.whole_tiles + get_global_id(1);
  const uint tile_size = schedule.tile_rows * schedule.tile_columns;
  const Corner corner = tile_corner(schedule, tile);
  const uint row = corner.row + position / schedule.tile_columns;
  const uint column = corner.column + position % schedule.tile_columns;
  if (position >= tile_size || row >= args.m || column >= args.n) return;

  const Parts parts = parts_of(schedule, tile);
  const global float* from = partials + parts.offset + position;
  float4 sum = 0;
#pragma unroll 8
  for (uint part = 0; part < parts.count; ++part) {
    sum += *(const global float4*)(from + part * (size_t)tile_size);
  }

  if (args.c.direct && args.c.aligned) {
    finish_quad(sum, read_bias_quad(bias, args.c, column),
                c + c_offset(args.c, corner.batch, row, column), args.c);
    return;
  }
  NO_UNROLL for (uint j = column; j < min(column + 4, args.n); ++j) {
    finish_element(sum.s0, c, bias, args.c, corner.batch, row, j);
    sum = sum.s1230;
  }
}
