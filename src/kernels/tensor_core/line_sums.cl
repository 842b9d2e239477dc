// Zero points for the tensor cores, which multiply raw bytes (see accumulators.cl for the terms).
// Work-items add up the chunks of each tile while it is in local memory, one for each of their
// turns.

#include "tensor_core/fragment_layout.cl"
#include "tensor_core/lines.cl"

#define OWN_COLUMNS CEIL_DIV(TILE_N, THREADS)

// A work-item's partial sums of the bytes in rows of A and columns of B. Floats leave them unused.
typedef struct {
  uint a[CEIL_DIV(TILE_M, LINES_AT_ONCE)];
  uint b[CEIL_DIV(TILE_N, LINES_AT_ONCE)];
  uint kept[OWN_COLUMNS];  // Packed weights bring their column sums along.
} LineSums;

#if INTEGERS

INLINE uint add_bytes(const uint word, uint sum) {
  __asm__("dp4a.u32.u32 %0, %1, 0x01010101, %0;" : "+r"(sum) : "r"(word));
  return sum;
}

INLINE void add_lines(const LineSide side, const Source source, const local uchar* stage,
                      uint* sums) {
  UNROLL for (uint turn = 0; turn < TURNS(side); ++turn) {
    if (!IS_PRESENT(side, turn)) continue;
    const uint4 words =
        *(const local uint4*)(stage + source.to + turn * LINES_AT_ONCE * LINE_BYTES);
    sums[turn] = add_bytes(
        words.s0, add_bytes(words.s1, add_bytes(words.s2, add_bytes(words.s3, sums[turn]))));
  }
}

INLINE void read_kept_sums(const global uint* kept, const uint columns, uint* sums) {
  UNROLL for (uint i = 0; i < OWN_COLUMNS; ++i) {
    sums[i] = kept[min((uint)get_local_id(0) + i * THREADS, columns - 1)];
  }
}

INLINE uint from_lane_across(const uint value, const uint bit) {
  uint other;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(other) : "r"(value), "r"(bit));
  return other;
}

// Adds up the sums of the eight work-items that share a line.
INLINE void share_line_terms(const LineSide side, uint* sums, const uint factor,
                             const uint constant_term, local uint* terms) {
  UNROLL for (uint bit = 1; bit < 8; bit *= 2) {
    UNROLL for (uint turn = 0; turn < TURNS(side); ++turn) {
      sums[turn] += from_lane_across(sums[turn], bit);
    }
  }
  if (get_local_id(0) % 8 != 0) return;
  UNROLL for (uint turn = 0; turn < TURNS(side); ++turn) {
    if (!IS_PRESENT(side, turn)) continue;
    terms[get_local_id(0) / 8 + turn * LINES_AT_ONCE] = constant_term - factor * sums[turn];
  }
}

INLINE void share_terms(const LineSide a_side, const LineSide b_side, LineSums* sums,
                        const uint depth, const Arguments args, local uint* terms) {
  share_line_terms(a_side, sums->a, args.b.zero, depth * args.a.zero * args.b.zero, terms);
  if (args.a.zero != 0 && !args.c.has_column_sums) {
    share_line_terms(b_side, sums->b, args.a.zero, 0, terms + TILE_M);
    return;
  }
  UNROLL for (uint i = 0; i < OWN_COLUMNS; ++i) {
    const uint column = get_local_id(0) + i * THREADS;
    if (column < TILE_N) terms[TILE_M + column] = -args.a.zero * sums->kept[i];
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
