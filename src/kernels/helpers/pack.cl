// Packs an operand (see packed_blocks.cl), into a buffer or an image. A work-item moves one block
// of WIDTH x K0, and the padding becomes zero. Panels are interleaved blocks with runs along x.
// Whichever operand it is, its type is given as A's.

#include "common/packed_blocks.cl"

#if !defined(WIDTH) || !defined(STRIP) || !defined(DESCENT) || !defined(FROM_LAYOUT) || \
    !defined(RUNS_ALONG_K) || !defined(INTERLEAVED) || !defined(TO_IMAGE)
#error needs WIDTH, STRIP, DESCENT, FROM_LAYOUT, RUNS_ALONG_K, INTERLEAVED, TO_IMAGE
#endif

#if TO_IMAGE
#define DESTINATION write_only image2d_t
#else
#define DESTINATION global a_t* restrict
#endif

kernel void pack(const global a_t* restrict from, DESTINATION to, const PackArguments args) {
  // The grid is flat, since drivers limit its other dimensions. It runs across STRIP blocks, then
  // down a few steps of K, so that reads and writes are both near their neighbours'.
  const size_t id = get_global_id(0);
  const uint strips = CEIL_DIV(args.blocks, STRIP);
  const size_t patch = id / (STRIP * DESCENT);
  const uint block = patch % strips * STRIP + id % STRIP;
  const uint step = patch / strips * DESCENT + id / STRIP % DESCENT;
  const Batch batch = batch_at(get_global_id(1), args.inner_batch);
  if (block >= args.blocks || patch / strips * DESCENT >= args.depth_blocks ||
      step >= args.depth_blocks) {
    return;
  }

  const uint x = block * WIDTH;
  const uint k = step * K0;
  from += matrix_offset(args.from, batch);
  sum_t values[K0 * WIDTH];
  if (x + WIDTH > args.extent || k + K0 > args.k) {
    UNROLL for (uint line = 0; line < K0; ++line) {
      read_edge_line(LHS, FROM_LAYOUT, from, args.from, WIDTH, x,
                     k + line < args.k ? args.extent : 0, k + line, values + line * WIDTH);
    }
  } else if (args.from.aligned) {
    read_inner_block(LHS, FROM_LAYOUT, from, args.from, WIDTH, x, k, true, values);
  } else {
    read_inner_block(LHS, FROM_LAYOUT, from, args.from, WIDTH, x, k, false, values);
  }

  const Packing packing = {LHS, WIDTH, RUNS_ALONG_K, INTERLEAVED};
  const uint row = block / args.to.group;
  const uint spacing = run_spacing(packing);
  UNROLL for (uint run = 0; run < run_count(packing); ++run) {
    const size_t column = run_column(packing, args.to.group, block, step, run);
    const sum_t* own = values + run_start(packing, run);
#if !TO_IMAGE
    global a_t* start = to + matrix_offset(args.to, batch) + row * args.to.stride + column;
    if (run_length(packing) % 4 != 0) {
      UNROLL for (uint i = 0; i < run_length(packing); ++i)
          OF_A(WRITE1)(own[i * spacing], start + i);
      continue;
    }
#endif
    UNROLL for (uint i = 0; i + 4 <= run_length(packing); i += 4) {
      const sum4_t four = (sum4_t)(own[i * spacing], own[(i + 1) * spacing], own[(i + 2) * spacing],
                                   own[(i + 3) * spacing]);
#if TO_IMAGE
      write_imagef(to, (int2)((int)((column + i) / 4), (int)(matrix_offset(args.to, batch) + row)),
                   four);
#else
      OF_A(WRITE4_ALIGNED)(four, start + i);
#endif
    }
  }
}
