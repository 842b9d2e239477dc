// Zero points for the tensor cores, which multiply raw bytes (see accumulators.cl for the terms).
// Work-items add up the chunks of each tile while it is in local memory, one for each of their
// turns.

#include "common/dot_product.cl"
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

INLINE bool has_zero(const Operand operand) { return operand.zero != 0 || operand.has_zeros; }

INLINE uint add_bytes(const bool is_signed, const uint word, uint sum) {
  add_dot(word, is_signed, FOUR_ONES, is_signed, &sum);
  return sum;
}

INLINE uint add_chunk(const bool is_signed, const uint4 words, const uint sum) {
  const uint half_sum = add_bytes(is_signed, words.s2, add_bytes(is_signed, words.s3, sum));
  return add_bytes(is_signed, words.s0, add_bytes(is_signed, words.s1, half_sum));
}

INLINE void add_lines(const LineSide side, const bool is_signed, const Source source,
                      const local uchar* stage, uint* sums) {
  UNROLL for (uint turn = 0; turn < TURNS(side); ++turn) {
    if (!IS_PRESENT(side, turn)) continue;
    const uint4 words =
        *(const local uint4*)(stage + source.to + turn * LINES_AT_ONCE * LINE_BYTES);
    sums[turn] = add_chunk(is_signed, words, sums[turn]);
  }
}

// Moves on to a matrix's column sums. Packed weights are one line for each column, with no gaps
// between matrices.
INLINE const global uint* kept_sums_of(const global uint* first, const Operand b,
                                       const Batch batch) {
  const size_t matrix = matrix_offset(b, batch);
  return matrix == 0 ? first : first + matrix / b.stride;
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
    terms[get_local_id(0) / 8 + turn * LINES_AT_ONCE] = constant_term + factor * sums[turn];
  }
}

// `terms` holds a number for each of the tile's rows, and then for each of its columns. With one
// zero point for each operand, those are ready to add. Otherwise they are plain sums, and the zero
// points follow them.
#define ZERO_TERMS (TILE_M + TILE_N)

INLINE bool zeros_vary(const Arguments args) { return args.a.has_zeros | args.b.has_zeros; }

INLINE void share_terms(const LineSide a_side, const LineSide b_side, LineSums* sums,
                        const uint depth, const TileOrigin origin, const Epilogue epilogue,
                        const Arguments args, local uint* terms) {
  const bool vary = zeros_vary(args);
  NO_UNROLL for (uint x = get_local_id(0); vary && x < TILE_M + TILE_N; x += THREADS) {
    terms[ZERO_TERMS + x] = x < TILE_M
                                ? zero_point(LHS, epilogue, args, origin.row + x)
                                : zero_point(RHS, epilogue, args, origin.column + x - TILE_M);
  }
  share_line_terms(a_side, sums->a, vary ? 1 : -args.b.zero,
                   vary ? 0 : depth * args.a.zero * args.b.zero, terms);
  const uint factor = vary ? 1 : -args.a.zero;
  if (has_zero(args.a) && !args.c.has_column_sums) {
    share_line_terms(b_side, sums->b, factor, 0, terms + TILE_M);
    return;
  }
  UNROLL for (uint i = 0; i < OWN_COLUMNS; ++i) {
    const uint column = get_local_id(0) + i * THREADS;
    if (column < TILE_N) terms[TILE_M + column] = factor * sums->kept[i];
  }
}

// Column by column, so that few terms are in registers at once.
INLINE void add_terms(const local uint* terms, const bool vary, const uint depth, uint* sums) {
  UNROLL for (uint j = 0; j < N0; ++j) {
    const local uint* column = terms + TILE_M + own_column(j / 2) + j % 2;
    UNROLL for (uint i = 0; i < M0; ++i) {
      const local uint* row = terms + own_row(i / 2) + i % 2 * 8;
      uint* sum = FRAGMENT(sums, i / 2, j / 2) + i % 2 * 2 + j % 2;
      *sum +=
          vary ? column[ZERO_TERMS] * (depth * row[ZERO_TERMS] - *row) - *column * row[ZERO_TERMS]
               : *row + *column;
    }
  }
}

#endif
