// QASYMM8's zero points for the tensor cores, which multiply raw bytes (see sums.cl for the terms).
// Work-items add up the lines of each tile while it is in local memory, a whole line each.

#if QUANTIZED

#define OWN_LINES(extent) CEIL_DIV(extent, THREADS)

INLINE uint add_bytes(const uint word, uint sum) {
  __asm__("dp4a.u32.u32 %0, %1, 0x01010101, %0;" : "+r"(sum) : "r"(word));
  return sum;
}

INLINE void add_lines(const Side side, const local uchar* tile, uint* sums) {
  UNROLL for (uint i = 0; i < OWN_LINES(side.extent); ++i) {
    const uint line = get_local_id(0) + i * THREADS;
    if (line >= side.extent) continue;
    UNROLL for (uint chunk = 0; chunk < 8; ++chunk) {
      const uint4 words = *(const local uint4*)(tile + swizzled(line, chunk));
      sums[i] = add_bytes(words.s0,
                          add_bytes(words.s1, add_bytes(words.s2, add_bytes(words.s3, sums[i]))));
    }
  }
}

INLINE void share_terms(const Side side, const uint* sums, const uint factor,
                        const uint constant_term, local uint* terms) {
  UNROLL for (uint i = 0; i < OWN_LINES(side.extent); ++i) {
    const uint line = get_local_id(0) + i * THREADS;
    if (line < side.extent) terms[line] = constant_term - factor * sums[i];
  }
}

// Packed weights bring their column sums along.
INLINE void read_column_sums(const global uint* kept, const Arguments args, const Corner corner,
                             uint* sums) {
  if (args.b.batch_stride != 0) kept += corner.batch * (size_t)args.n;
  UNROLL for (uint i = 0; i < OWN_LINES(TILE_N); ++i) {
    sums[i] = kept[min(corner.column + (uint)get_local_id(0) + i * THREADS, args.n - 1)];
  }
}

// `terms` holds one for each row of the tile, then one for each column.
INLINE void add_terms(const local uint* terms, uint* sums) {
  UNROLL for (uint i = 0; i < FRAGMENTS_DOWN; ++i) {
    UNROLL for (uint j = 0; j < FRAGMENTS_ACROSS; ++j) {
      UNROLL for (uint at = 0; at < 4; ++at) {
        FRAGMENT(sums, i, j)
        [at] += terms[own_row(i) + at / 2 * 8] + terms[TILE_M + own_column(j) + at % 2];
      }
    }
  }
}

#endif
