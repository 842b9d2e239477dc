// Rounds A to BF16, and lays it out just as dequant_wgmma wants it in local memory, so that one
// bulk copy fetches a step.
//
//   a tile of M0 rows   | step 0 | step 1 | ...
//   a step              | M0 lines of pieces 0 to 7 | M0 lines of pieces 8 to 15 |
//   piece p, 16 bytes   | pair p of chunk 0 | of chunk 1 | of chunk 2 | of chunk 3 |
//
// Within a line, a piece's place is XORed with the row, as wgmma's 128-byte swizzle expects. Rows
// beyond M stay unwritten: they reach only sums that are dropped.

#include "dequant/fragments.cl"

#define CONVERTERS 256
#define LINE_BYTES 128
#define STEP_BYTES (2 * M0 * LINE_BYTES)

// Eight work-items take one step of one row, two pieces each.
kernel void convert_lhs(const global a_t* restrict from, global ushort* restrict to,
                        const PackArguments args) {
  const Batch batch = batch_at(get_group_id(0) / args.blocks, args.inner_batch);
  const uint steps = CEIL_DIV(args.k, STEP_K);
  const uint groups_across = CEIL_DIV(steps, 4);
  const uint group = get_group_id(0) % args.blocks;
  const uint id = get_local_id(0);
  const uint row = group / groups_across * 8 + id / 32;
  const uint step = group % groups_across * 4 + id / 8 % 4;
  if (row >= args.extent || step >= steps) return;

  from += matrix_offset(args.from, batch) + row * args.from.stride;
  const bool aligned = args.from.k_stride == 1 && args.from.aligned;
  quad_bits_t quads[4];
  UNROLL for (uint chunk = 0; chunk < 4; ++chunk) {
    const uint k = step * STEP_K + chunk * CHUNK_K + id % 8 * 4;
    quads[chunk] =
        read_quad_bits(from + k * args.from.k_stride, args.from.k_stride, args.k - k, aligned);
  }
  const uint8 pairs = (uint8)(rounded_quad(quads[0]), rounded_quad(quads[1]),
                              rounded_quad(quads[2]), rounded_quad(quads[3]));
  global uchar* tile =
      (global uchar*)(to + matrix_offset(args.to, batch) + row / M0 * args.to.stride);
  global uint4* line =
      (global uint4*)(tile + step * (size_t)STEP_BYTES + (id % 8 / 4 * M0 + row % M0) * LINE_BYTES);
  line[(id % 4 * 2) ^ (row % 8)] = pairs.even;
  line[(id % 4 * 2 + 1) ^ (row % 8)] = pairs.odd;
}
