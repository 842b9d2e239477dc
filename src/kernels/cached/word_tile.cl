// A tile of `cached` for bytes, multiplied in words (see words.cl). Both operands are copied into
// that form: a block of A's rows, and strips of B, each when the first block of rows reaches it.
// The zero points are taken out at the end, as accumulators.cl explains.

#include "cached/vector_output.cl"
#include "cached/words.cl"

#if !defined(A_PANEL) || !defined(TILE_M) || !defined(TILE_N)
#error needs A_PANEL, TILE_M, TILE_N
#endif

#define RUN_WORDS CEIL_DIV(K0, WORD_K)
#define ROW_VECTORS CEIL_DIV(RUN_WORDS, VECTOR)
// A single block of rows needs a strip only once, so the same one serves, and stays in L1.
#define STRIPS (TILE_M == M0 ? 1 : TILE_N / N0)

// Copies `depth` values of a row of A, padded with zeros, and returns their sum.
INLINE uint copy_row(const global uchar* from, const size_t step, const uint depth, Words* to) {
  words_t sums = 0;
  for (uint k = 0; k < depth; k += VECTOR * WORD_K, ++to) {
    if (A_LAYOUT == ALONG_K && k + VECTOR * WORD_K <= depth) {
      to->whole = read_words(from + k, FLIP_OF(A_MOVE));
    } else {
      to->whole = 0;
      NO_UNROLL for (uint i = 0; i < min(depth - k, (uint)VECTOR * WORD_K); ++i) {
        to->values[i] = from[(k + i) * step] ^ FLIP_OF(A_MOVE);
      }
    }
    sums = with_dots(sums, to->whole, (words_t)(ONE_EACH));
  }
  return sum_of_lanes(sums);
}

// Copies what it can of VECTOR columns of B in whole vectors, and returns how many values of k.
INLINE uint copy_whole_columns(const global uchar* from, const Operand operand, const uint depth,
                               Words* to) {
  const size_t step = k_stride(B_LAYOUT, B_PANEL, operand);
  uint k = 0;
  if (B_LAYOUT == ALONG_K) {
    for (; k + VECTOR * WORD_K <= depth; k += VECTOR * WORD_K) {
      vector_t square[VECTOR];
      UNROLL for (uint i = 0; i < VECTOR; ++i) {
        const global uchar* line = from + i * operand.stride + k;
        PREFETCH(line + VECTOR * operand.stride);
        square[i] = JOIN(as_float, VECTOR)(read_words(line, FLIP_OF(B_MOVE)));
      }
      transpose(square);
      UNROLL for (uint i = 0; i < VECTOR; ++i) {
        to[(k / WORD_K + i) * VECTORS].whole = JOIN(as_uint, VECTOR)(square[i]);
      }
    }
    return k;
  }
  for (; k + WORD_K <= depth; k += WORD_K, from += WORD_K * step, to += VECTORS) {
    to->whole = interleaved_words(from, step, WORD_K, FLIP_OF(B_MOVE));
  }
  if (k < depth) to->whole = interleaved_words(from, step, depth - k, FLIP_OF(B_MOVE));
  return depth;
}

// The same for all N0 columns at once, so that each line of B is read only once.
INLINE void copy_whole_strip(const global uchar* b, const Operand operand, const uint column,
                             const uint words, Words* strip) {
  const size_t step = k_stride(B_LAYOUT, B_PANEL, operand);
  const size_t ahead = (B_LAYOUT == PANELS ? 64 : 16) * step;
  for (uint word = 0; word < words; ++word, b += WORD_K * step) {
    UNROLL for (uint v = 0; v < VECTORS; ++v) {
      const global uchar* from = b + x_offset(B_LAYOUT, B_PANEL, operand, column + v * VECTOR);
      UNROLL for (uint i = 0; i < WORD_K; ++i) {
        if (v * VECTOR % 64 == 0) PREFETCH(from + i * step + ahead);
      }
      strip[word * VECTORS + v].whole = interleaved_words(from, step, WORD_K, FLIP_OF(B_MOVE));
    }
  }
}

// Copies `depth` x N0 of B into a strip of [word][N0], padded with zeros.
INLINE void copy_strip(const global uchar* b, const Arguments args, const uint column,
                       const uint depth, Words* strip) {
  const size_t step = k_stride(B_LAYOUT, B_PANEL, args.b);
  if (B_LAYOUT != ALONG_K && column + N0 <= args.n && depth % WORD_K == 0) {
    copy_whole_strip(b, args.b, column, depth / WORD_K, strip);
    return;
  }
  NO_UNROLL for (uint v = 0; v < VECTORS; ++v) {
    const uint x = column + v * VECTOR;
    const uint count = min((uint)VECTOR, sub_sat(args.n, x));
    const global uchar* from = b + x_offset(B_LAYOUT, B_PANEL, args.b, min(x, args.n - 1));
    // Panels are padded to whole vectors.
    const bool is_whole = count == VECTOR || (B_LAYOUT == PANELS && count != 0);
    const uint copied = is_whole ? copy_whole_columns(from, args.b, depth, strip + v) : 0;
    for (uint k = copied; k < depth; k += WORD_K) strip[k / WORD_K * VECTORS + v].whole = 0;
    for (uint lane = 0; lane < count; ++lane) {
      for (uint k = copied; k < depth; ++k) {
        strip[k / WORD_K * VECTORS + v].values[lane * WORD_K + k % WORD_K] =
            b[x_offset(B_LAYOUT, B_PANEL, args.b, x + lane) + k * step] ^ FLIP_OF(B_MOVE);
      }
    }
  }
}

INLINE void add_column_sums(const Words* strip, const uint words, words_t* sums) {
  words_t own[VECTORS];
  UNROLL for (uint v = 0; v < VECTORS; ++v) own[v] = sums[v];
  for (uint word = 0; word < words; ++word) {
    UNROLL for (uint v = 0; v < VECTORS; ++v) {
      own[v] = with_dots(own[v], (words_t)(ONE_EACH), strip[word * VECTORS + v].whole);
    }
  }
  UNROLL for (uint v = 0; v < VECTORS; ++v) sums[v] = own[v];
}

INLINE void multiply_words(const Words* block, const Words* strip, const uint words,
                           words_t* sums) {
  _Pragma("unroll 2") for (size_t word = 0; word < words; ++word) {
    words_t b_words[VECTORS];
    UNROLL for (uint v = 0; v < VECTORS; ++v) b_words[v] = strip[word * VECTORS + v].whole;
    UNROLL for (uint i = 0; i < M0; ++i) {
      const words_t a_word = (words_t)(((const uint*)(block + i * ROW_VECTORS))[word]);
      UNROLL for (uint v = 0; v < VECTORS; ++v) {
        sums[i * VECTORS + v] = with_dots(sums[i * VECTORS + v], a_word, b_words[v]);
      }
    }
  }
}

INLINE void multiply_tile(const global a_t* a, const global b_t* b, const Epilogue epilogue,
                          const Arguments args, const TileOrigin origin, const uint rows,
                          const uint columns) {
  const size_t a_step = k_stride(A_LAYOUT, A_PANEL, args.a);
  const size_t b_step = k_stride(B_LAYOUT, B_PANEL, args.b);
  Words strips[STRIPS * RUN_WORDS * VECTORS];
  words_t tile[TILE_M * TILE_N / VECTOR];
  words_t column_sums[TILE_N / VECTOR];
  words_t b_zeros[TILE_N / VECTOR];
  uint row_sums[TILE_M];
  for (uint v = 0; v < CEIL_DIV(columns, N0) * VECTORS; ++v) {
    column_sums[v] = 0;
    b_zeros[v] = as_sums(zero_vector(epilogue, args, origin.column + v * VECTOR) + B_MOVE);
  }

  for (uint first_k = 0; first_k < args.k; first_k += K0, a += K0 * a_step, b += K0 * b_step) {
    const uint depth = min((uint)K0, args.k - first_k);
    const uint words = CEIL_DIV(depth, WORD_K);
    const bool last = first_k + depth == args.k;
    // With a single run of K0 nothing is kept, so one block of `tile` serves, and stays in L1.
    const uint block_size = last && first_k == 0 ? 0 : M0 * VECTORS;
    words_t* saved = tile;
    for (uint top = 0; top < rows; top += M0) {
      const uint row = origin.row + top;
      Words block[M0 * ROW_VECTORS];
      uint a_zeros[M0];
      NO_UNROLL for (uint i = 0; i < M0; ++i) {
        const global uchar* from =
            (const global uchar*)a + x_offset(A_LAYOUT, A_PANEL, args.a, min(row + i, args.m - 1));
        if (A_LAYOUT == ALONG_K) {
          UNROLL for (uint k = 0; k < K0; k += 64) PREFETCH(from + M0 * args.a.stride + k);
        }
        a_zeros[i] = zero_point(LHS, epilogue, args, row + i) + A_MOVE;
        row_sums[top + i] = (first_k == 0 ? -args.k * a_zeros[i] : row_sums[top + i]) +
                            copy_row(from, a_step, depth, block + i * ROW_VECTORS);
      }

      for (uint left = 0; left < columns; left += N0, saved += block_size) {
        Words* strip = strips + left / N0 % STRIPS * RUN_WORDS * VECTORS;
        if (top == 0) {
          copy_strip((const global uchar*)b, args, origin.column + left, depth, strip);
          add_column_sums(strip, words, column_sums + left / VECTOR);
        }
        words_t sums[M0 * VECTORS];
        UNROLL for (uint i = 0; i < M0 * VECTORS; ++i) sums[i] = 0;
        multiply_words(block, strip, words, sums);
        if (first_k != 0) {
          UNROLL for (uint i = 0; i < M0 * VECTORS; ++i) sums[i] += saved[i];
        }
        if (last) {
          UNROLL for (uint i = 0; i < M0 * VECTORS; ++i) {
            const uint v = left / VECTOR + i % VECTORS;
            sums[i] -=
                b_zeros[v] * row_sums[top + i / VECTORS] + a_zeros[i / VECTORS] * column_sums[v];
          }
        }
        finish_run(sums, saved, last, rows - top, columns - left, epilogue, args.c, origin.batch,
                   row, origin.column + left);
      }
    }
  }
}
