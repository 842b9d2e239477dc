// Copies one operand's tile to its lines (see lines.cl), in any layout and alignment.

#include "common/dot_product.cl"
#include "tensor_core/skewed_lines.cl"

// Copies the chunks that hold `depth` values of k, or that cover them if the lines are `skewed`.
// Unless the tile is `partial`, a chunk at the end of a line is read whole: what it has too much is
// never used, and it is aligned, so it cannot reach into another page.
INLINE void copy_chunks(const LineSide side, const Source source, const bool skewed,
                        const bool partial, const int depth, const uint stage) {
  const uint own_run = source.id / 8;
  const uint chunk = source.id % 8;
  const int length = min(side.along_x ? source.width : depth, RUN_BYTES(side) / ELEMENT_BYTES);
  UNROLL for (uint down = 0; down < RUNS(side); down += LINES_AT_ONCE) {
    const int run = own_run + down;
    const uint skew = skewed ? skew_of(source, own_run + down % 16) : 0;
    const uint to = stage + source.to + down * LINE_BYTES;
    const global uchar* from = source.from - skew + down * source.line_bytes;
    UNROLL for (int at = 0; at < RUN_BYTES(side); at += LINE_BYTES) {
      const int bytes = length * ELEMENT_BYTES + skew - chunk * 16 - at;
      const bool wanted = side.along_x ? bytes > 0 : run < min(source.width, (int)side.extent);
      if (partial) {
        const int count = side.along_x && run >= depth ? 0 : clamp(bytes, 0, 16);
        COPY_PART_IF(to + at * 64, from + at, count, wanted);
      } else {
        COPY_CHUNK_IF(to + at * 64, from + at, wanted);
      }
    }
  }
  if (skewed) copy_tails(side, source, partial, depth, stage);
}

// Builds a chunk from `count` elements that lie `line_bytes` apart, and pads it with zeros. Beyond
// `count`, it reads the last element again and masks it out. That avoids branches, so the loads of
// several chunks can be in flight at once.
INLINE uint4 gather_chunk(const global uchar* from, const size_t line_bytes, const int count) {
  uint words[4] = {0, 0, 0, 0};
  UNROLL for (int i = 0; i < CHUNK_ELEMENTS; ++i) {
    const uint bits = ELEMENT_BYTES == 2 ? *(const global ushort*)from : *from;
    words[i * ELEMENT_BYTES / 4] |= bits << (i * ELEMENT_BYTES % 4 * 8);
    from += i + 1 < count ? line_bytes : 0;
  }
  UNROLL for (int i = 0; i < 4; ++i) {
    words[i] &= (uint)((1UL << 8 * clamp(count * ELEMENT_BYTES - 4 * i, 0, 4)) - 1);
  }
  return (uint4)(words[0], words[1], words[2], words[3]);
}

// For lines that run across the matrix's. Neighbouring work-items take neighbouring values of x.
INLINE void gather_chunks(const LineSide side, const Source source, const bool partial,
                          const int depth, local uchar* stage) {
  // Two at a time: all their loads start before the first store waits for one.
  const uint batch = MIN(LOWEST_BIT(TURNS(side)), 2);
  NO_UNROLL for (uint first = 0; first < TURNS(side); first += batch) {
    uint4 chunks[2];
    uint places[2];
    UNROLL for (uint i = 0; i < batch; ++i) {
      if (!IS_PRESENT(side, first + i)) continue;
      const uint at = source.id + (first + i) * THREADS;
      const uint x = at % side.extent;
      const int k = at / side.extent * CHUNK_ELEMENTS;
      const int count = partial ? clamp(depth - k, 0, CHUNK_ELEMENTS) : CHUNK_ELEMENTS;
      const global uchar* from = source.start + source.passed +
                                 (count > 0 ? k : 0) * source.line_bytes +
                                 min((int)x, source.width - 1) * ELEMENT_BYTES;
      chunks[i] = gather_chunk(from, source.line_bytes, count);
      places[i] = swizzled(x, at / side.extent);
    }
    UNROLL for (uint i = 0; i < batch; ++i) {
      if (IS_PRESENT(side, first + i)) *(local uint4*)(stage + side.tile + places[i]) = chunks[i];
    }
  }
}

// The same for a whole tile of bytes that lie in aligned words: four chunks from 16 reads.
INLINE void transpose_chunks(const LineSide side, const Source source, local uchar* stage) {
  NO_UNROLL for (uint at = source.id; at < side.extent * 2; at += THREADS) {
    const uint x = at % (side.extent / 4) * 4;
    const uint chunk = at / (side.extent / 4);
    const global uchar* from = source.start + source.passed + chunk * 16 * source.line_bytes +
                               min((int)x, (source.width - 1) & ~3);
    uint words[16];
    UNROLL for (uint k = 0; k < 16; ++k) words[k] =
        *(const global uint*)(from + k * source.line_bytes);
    UNROLL for (uint i = 0; i < 4; ++i) {
      *(local uint4*)(stage + side.tile + swizzled(x + i, chunk)) =
          (uint4)(bytes_at(words, i), bytes_at(words + 4, i), bytes_at(words + 8, i),
                  bytes_at(words + 12, i));
    }
  }
}

// Starts copying `depth` values of k, which is TILE_K unless `partial`.
INLINE void fetch_tile(const LineSide side, const Source source, const bool skewed,
                       const bool partial, const int depth, local uchar* stage) {
  if (IS_CONTIGUOUS(side)) {
    copy_chunks(side, source, skewed, partial, depth, LOCAL_ADDRESS(stage));
  } else if (ELEMENT_BYTES == 1 && !partial && ((ulong)source.start | source.line_bytes) % 4 == 0) {
    transpose_chunks(side, source, stage);
  } else {
    gather_chunks(side, source, partial, depth, stage);
  }
}
