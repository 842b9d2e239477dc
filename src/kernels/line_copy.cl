// Copies one operand's tile to local memory for the tensor cores, in any layout and alignment.
//
// A tile is lines of 128 bytes, each eight chunks of 16. Chunk c of line l lies in place c ^ l % 8,
// which spreads a column of chunks over all banks and is the order that wgmma expects.
//
//   lines along K   line x holds TILE_K values of k
//   lines along x   line (x / 64) * 64 + k holds 64 values of x; only halves can be read that way
//
// A k beyond the matrix becomes zero. An x beyond it may hold anything: its sums are thrown away.

#define LINE_BYTES 128
#define CHUNK_ELEMENTS (16 / ELEMENT_BYTES)
#define LINES_AT_ONCE (THREADS / 8)
#define LINES_ALONG_X(layout, extent) \
  ((layout) == ALONG_X && ELEMENT_BYTES == 2 && (extent) % 64 == 0)

typedef struct {
  int layout;
  uint extent;
  bool along_x;  // How its lines run in local memory.
} Side;

// The part of an operand that a segment has still to read.
typedef struct {
  const global uchar* start;
  size_t line_bytes;  // Between lines in global memory.
  int width;          // Values of x that exist from the tile's first on.
  uint alignment;
} Source;

INLINE Source source_of(const Side side, const global element_t* matrix, const Operand operand,
                        const uint batch, const uint first_x, const uint limit,
                        const uint first_k) {
  const size_t step = k_stride(side.layout, 1, operand);
  matrix +=
      matrix_offset(operand, batch) + x_offset(side.layout, 1, operand, first_x) + first_k * step;
  const Source source = {(const global uchar*)matrix,
                         (side.layout == ALONG_K ? operand.stride : step) * ELEMENT_BYTES,
                         limit - first_x, operand.line_alignment};
  return source;
}

INLINE uint swizzled(const uint line, const uint chunk) {
  return line * LINE_BYTES + (chunk ^ line % 8) * 16;
}

typedef struct {
  const global uchar* from;
  int count;  // Its elements that exist.
  uint to;
} Chunk;

INLINE Chunk chunk_at(const Side side, const Source source, const int depth, const uint turn) {
  const uint id = get_local_id(0);
  if (side.layout == ALONG_X && !side.along_x) {
    // Gathered across lines, so neighbouring work-items take neighbouring values of x.
    const uint x = (id + turn * THREADS) % side.extent;
    const uint chunk = (id + turn * THREADS) / side.extent;
    const int k = chunk * CHUNK_ELEMENTS;
    const Chunk gathered = {source.start + k * source.line_bytes + x * ELEMENT_BYTES,
                            (int)x < source.width ? clamp(depth - k, 0, CHUNK_ELEMENTS) : 0,
                            swizzled(x, chunk)};
    return gathered;
  }
  // The work-item's part and the constant part stay apart, so that the latter folds away.
  const uint first_line = turn * LINES_AT_ONCE;
  const int line = id / 8 + (side.along_x ? first_line % 64 : first_line);
  const int place = id % 8 * CHUNK_ELEMENTS + (side.along_x ? first_line / 64 * 64 : 0);
  const int lines = side.along_x ? depth : source.width;
  const int length = side.along_x ? source.width : depth;
  const Chunk chunk = {source.start + line * source.line_bytes + place * ELEMENT_BYTES,
                       line < lines ? clamp(length - place, 0, CHUNK_ELEMENTS) : 0,
                       swizzled(id / 8, id % 8) + first_line * LINE_BYTES};
  return chunk;
}

// These two have no branches, so that the loads of several chunks can be in flight at once. In
// place of an element that does not exist they read one that does, and mask it.

INLINE uint4 masked(uint* words, const int bytes) {
  UNROLL for (int i = 0; i < 4; ++i) words[i] &=
      (uint)((1UL << 8 * clamp(bytes - 4 * i, 0, 4)) - 1);
  return (uint4)(words[0], words[1], words[2], words[3]);
}

// A chunk at any address, from the aligned words that cover it.
INLINE uint4 shift_chunk(const Chunk chunk, const Source source) {
  const global uchar* from = chunk.count > 0 ? chunk.from : source.start;
  const int skew = (uint)(ulong)from % 4;
  const int bytes = chunk.count * ELEMENT_BYTES;
  const int last = max(skew + bytes - 1, 0) / 4;
  uint words[5];
  UNROLL for (int i = 0; i < 5; ++i) words[i] = ((const global uint*)(from - skew))[min(i, last)];
  UNROLL for (int i = 0; i < 4; ++i) {
    words[i] = (uint)(as_ulong((uint2)(words[i], words[i + 1])) >> 8 * skew);
  }
  return masked(words, bytes);
}

// A chunk that has one element in each of several lines.
INLINE uint4 gather_chunk(const Chunk chunk, const Source source) {
  const global uchar* from = chunk.count > 0 ? chunk.from : source.start;
  uint words[4] = {0, 0, 0, 0};
  UNROLL for (int i = 0; i < CHUNK_ELEMENTS; ++i) {
    const uint bits = ELEMENT_BYTES == 2 ? *(const global ushort*)from : *from;
    words[i * ELEMENT_BYTES / 4] |= bits << (i * ELEMENT_BYTES % 4 * 8);
    from += i + 1 < chunk.count ? source.line_bytes : 0;
  }
  return masked(words, chunk.count * ELEMENT_BYTES);
}

#define IS_PRESENT(side, turn) \
  ((side).extent % LINES_AT_ONCE == 0 || get_local_id(0) + (turn)*THREADS < (side).extent * 8)

// The main loop's way: every chunk is whole or not needed, and aligned to `alignment`.
INLINE void copy_whole_chunks(const Side side, const Source source, const uint alignment,
                              const uint tile) {
  const uint own_line = get_local_id(0) / 8;
  const uint own_chunk = get_local_id(0) % 8;
  const global uchar* from = source.start + own_line * source.line_bytes + own_chunk * 16;
  const uint to = tile + swizzled(own_line, own_chunk);
  const int room = min(source.width, (int)side.extent) -
                   (int)(side.along_x ? own_chunk * CHUNK_ELEMENTS : own_line);
  UNROLL for (int line = 0; line < (side.along_x ? 64 : side.extent); line += LINES_AT_ONCE) {
    UNROLL for (int x = 0; x < (side.along_x ? side.extent : 1); x += 64) {
      const bool wanted = (side.along_x ? x : line) < room;
      const uint address = to + (x + line) * LINE_BYTES;
      if (alignment == 16) {
        COPY_ASYNC_IF("cg", "16", address, from + x * ELEMENT_BYTES, wanted);
      } else {
        COPY_ASYNC_IF("ca", "8", address, from + x * ELEMENT_BYTES, wanted);
        COPY_ASYNC_IF("ca", "8", address + 8, from + x * ELEMENT_BYTES + 8, wanted);
      }
    }
    from += LINES_AT_ONCE * source.line_bytes;
  }
}

// Starts copying the next tile, from which on `depth` values of k exist, and moves past it.
INLINE void fetch_tile(const Side side, Source* source, const int depth, local uchar* tile) {
  const uint turns = CEIL_DIV(side.extent, LINES_AT_ONCE);
  const bool is_contiguous = side.layout == ALONG_K || side.along_x;
  const bool is_whole =
      is_contiguous && depth >= TILE_K &&
      (!side.along_x || min(source->width, (int)side.extent) % CHUNK_ELEMENTS == 0);

  if (is_whole && source->alignment == 16) {
    copy_whole_chunks(side, *source, 16, LOCAL_ADDRESS(tile));
  } else if (is_whole && source->alignment == 8) {
    copy_whole_chunks(side, *source, 8, LOCAL_ADDRESS(tile));
  } else if (is_contiguous && source->alignment >= 4) {
    NO_UNROLL for (uint turn = 0; turn < turns; ++turn) {
      const Chunk chunk = chunk_at(side, *source, depth, turn);
      const uint to = LOCAL_ADDRESS(tile) + chunk.to;
      const int bytes = chunk.count * ELEMENT_BYTES;
      if (!IS_PRESENT(side, turn)) continue;
      if (source->alignment == 16) {
        COPY_ASYNC_PART("cg", "16", to, chunk.from, bytes);
        continue;
      }
      UNROLL for (int byte = 0; byte < 16; byte += 4) {
        COPY_ASYNC_PART("ca", "4", to + byte, chunk.from + byte, clamp(bytes - byte, 0, 4));
      }
    }
  } else {
    // A few chunks at a time: all their loads start before the first store waits for one.
    const uint batch = MIN(LOWEST_BIT(turns), is_contiguous ? 4 : 2);
    NO_UNROLL for (uint first = 0; first < turns; first += batch) {
      uint4 staged[4];
      UNROLL for (uint i = 0; i < batch; ++i) {
        if (!IS_PRESENT(side, first + i)) continue;
        const Chunk chunk = chunk_at(side, *source, depth, first + i);
        staged[i] = is_contiguous ? shift_chunk(chunk, *source) : gather_chunk(chunk, *source);
      }
      UNROLL for (uint i = 0; i < batch; ++i) {
        if (!IS_PRESENT(side, first + i)) continue;
        *(local uint4*)(tile + chunk_at(side, *source, depth, first + i).to) = staged[i];
      }
    }
  }
  source->start += side.layout == ALONG_K ? LINE_BYTES : TILE_K * source->line_bytes;
}
