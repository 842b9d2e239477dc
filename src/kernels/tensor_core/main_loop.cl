// Takes `mma` or `wgmma` through K, with its copies AHEAD tiles ahead.
//
//   a stage   | TILE_M lines of A | TILE_N lines of B | tails of A | tails of B |

#include "tensor_core/line_copy.cl"
#include "tensor_core/line_sums.cl"
#if WGMMA
#include "tensor_core/wgmma.cl"
#else
#include "tensor_core/mma.cl"
#endif

#if !defined(STAGES)
#error needs STAGES
#endif

// wgmma may still read one stage while it starts on the next. mma refills a stage at once.
#define AHEAD (WGMMA ? STAGES - 2 : STAGES)
#define A_TILE_BYTES (TILE_M * LINE_BYTES)
#define A_TAILS (A_TILE_BYTES + TILE_N * LINE_BYTES)
#define B_TAILS (A_TAILS + TAIL_BYTES(A_LAYOUT, TILE_M))
#define STAGE_BYTES (CEIL_DIV(B_TAILS + TAIL_BYTES(B_LAYOUT, TILE_N), 1024) * 1024)

#define A_SIDE ((LineSide){A_LAYOUT, TILE_M, LINES_ALONG_X(A_LAYOUT, TILE_M), 0, A_TAILS})
#define B_SIDE \
  ((LineSide){B_LAYOUT, TILE_N, LINES_ALONG_X(B_LAYOUT, TILE_N), A_TILE_BYTES, B_TAILS})

INLINE uint next_stage(const uint stage) {
  return stage == (STAGES - 1) * STAGE_BYTES ? 0 : stage + STAGE_BYTES;
}

// The zero points need the sums of a tile's lines.
INLINE void sum_lines(const Source a, const Source b, const local uchar* stage,
                      const Arguments args, LineSums* sums) {
#if INTEGERS
  if (has_zero(args.b)) add_lines(A_SIDE, OF_A(IS_SIGNED), a, stage, sums->a);
  if (has_zero(args.a) && !args.c.has_column_sums) {
    add_lines(B_SIDE, OF_B(IS_SIGNED), b, stage, sums->b);
  }
#endif
}

// A branch costs a good part of a step, so this is compiled for each pair of ways to copy.
INLINE void multiply(Source a, Source b, const bool a_skewed, const bool b_skewed, const int depth,
                     local uchar* memory, const Arguments args, const global uint* kept,
                     sum_t* sums, LineSums* line_sums) {
  a = own_part(A_SIDE, a);
  b = own_part(B_SIDE, b);
  const int steps = CEIL_DIV(depth, TILE_K);
  const int short_depth = depth % TILE_K;
  uint writing = 0;
  // The short tile at the end of K goes first, so that the loops never test k.
  if (short_depth != 0) {
    fetch_tile(A_SIDE, moved(A_SIDE, a, steps - 1), a_skewed, true, short_depth, memory);
    fetch_tile(B_SIDE, moved(B_SIDE, b, steps - 1), b_skewed, true, short_depth, memory);
    COMMIT_COPIES();
    writing = STAGE_BYTES;
  }

#define FETCH(wanted)                                                 \
  if (wanted) {                                                       \
    fetch_tile(A_SIDE, a, a_skewed, false, TILE_K, memory + writing); \
    fetch_tile(B_SIDE, b, b_skewed, false, TILE_K, memory + writing); \
  }                                                                   \
  COMMIT_COPIES();                                                    \
  a = moved(A_SIDE, a, 1);                                            \
  b = moved(B_SIDE, b, 1);                                            \
  writing = next_stage(writing)
#define AWAIT_TILE(pending)                              \
  AWAIT_COPIES(pending);                                 \
  if (a_skewed) straighten(A_SIDE, a, memory + reading); \
  if (b_skewed) straighten(B_SIDE, b, memory + reading); \
  publish_tile();                                        \
  barrier(CLK_LOCAL_MEM_FENCE)

  NO_UNROLL for (int i = short_depth != 0; i < AHEAD; ++i) { FETCH(i < steps); }
  UNROLL for (uint i = 0; i < (A_CONVERTED ? 0 : M0 * N0); ++i) sums[i] = 0;
#if INTEGERS
  if (kept) read_kept_sums(kept, b.width, line_sums->kept);
#endif
  uint reading = 0;
#if WGMMA
  NO_UNROLL for (int left = steps; left > 0; --left, reading = next_stage(reading)) {
    AWAIT_TILE(AHEAD - 1);
    // wgmma runs by itself, so it starts before the next copies, unless those are needed at once.
    if (AHEAD == 1) {
      FETCH(left > AHEAD);
    }
    const uint tile = LOCAL_ADDRESS(memory) + reading;
    multiply_tiles(A_SIDE, B_SIDE, tile, tile + A_TILE_BYTES, sums);
    if (AHEAD > 1) {
      FETCH(left > AHEAD);
    }
    sum_lines(a, b, memory + reading, args, line_sums);
    await_older_products();
  }
  await_products(sums);
#else
  const bool has_many_sums = M0 * N0 >= 64;
  const bool is_small_group = THREADS <= 128;
  const bool may_mask =
      has_many_sums && is_small_group && IS_CONTIGUOUS(A_SIDE) && IS_CONTIGUOUS(B_SIDE);
  Quarter quarters[2];
  AWAIT_TILE(AHEAD - 1);
  read_quarter(A_SIDE, B_SIDE, LOCAL_ADDRESS(memory), 0, quarters);
  NO_UNROLL for (int left = steps; left > 0; --left) {
    UNROLL for (uint i = 0; i < 3; ++i) {
      read_quarter(A_SIDE, B_SIDE, LOCAL_ADDRESS(memory) + reading, i + 1, quarters + (i + 1) % 2);
      multiply_quarter(quarters + i % 2, sums);
    }
    sum_lines(a, b, memory + reading, args, line_sums);
    // The barrier comes a quarter early, so that its products hide the next reads and copies.
    reading = next_stage(reading);
    AWAIT_TILE(AHEAD - 2);
    read_quarter(A_SIDE, B_SIDE, LOCAL_ADDRESS(memory) + reading, 0, quarters);
    // The assembler mixes copies with products only if no branch lies between. That takes
    // registers, which only a small group has to spare.
    const bool masks = may_mask && !a_skewed && !b_skewed;
    if (masks && left <= AHEAD) a.width = b.width = 0;
    if (masks) {
      FETCH(true);
    }
    multiply_quarter(quarters + 1, sums);
    if (!masks) {
      FETCH(left > AHEAD);
    }
  }
#endif
}
