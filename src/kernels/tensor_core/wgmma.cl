// Multiplies two tiles with Hopper's wgmma, which reads local memory itself and runs while the
// work-items go on.
//
// The host defines each width's instruction (see hidden_ptx.hpp), and FOR_EACH_WIDTH(macro, ...),
// which calls a macro with each number of columns.

#include "common/descriptor.cl"
#include "common/ptx.cl"
#include "tensor_core/fragment_layout.cl"
#include "tensor_core/lines.cl"

// clang-format off
#if INTEGERS
#define SUM_KIND "+r"
#define INSTRUCTION(columns) JOIN(WGMMA_TEXT_, columns)("k32.s32." A_PTX "." OF_B(PTX), "1")
#else
#define SUM_KIND "+f"
#if LINES_ALONG_X(A_LAYOUT, TILE_M)
#define A_TRANSPOSED "1"
#else
#define A_TRANSPOSED "0"
#endif
#if LINES_ALONG_X(B_LAYOUT, TILE_N)
#define B_TRANSPOSED "1"
#else
#define B_TRANSPOSED "0"
#endif
#define INSTRUCTION(columns) \
  JOIN(WGMMA_TEXT_, columns)("k16.f32." A_PTX "." OF_B(PTX), "1, 1, 1, " A_TRANSPOSED ", " B_TRANSPOSED)
#endif

#define MULTIPLY_IF(columns, width, sums, a, b)                                         \
  if (columns <= 4 * N0 && columns == width)                                            \
    __asm__ volatile(HIDDEN_TEXT(INSTRUCTION(columns))                                  \
                     : JOIN(WGMMA_SUMS_, columns)(SUM_KIND, sums) : "l"(a), "l"(b));

// Keeps the compiler from moving a use of a sum across the asynchronous instructions.
#define PIN(sum) __asm__ volatile("" : SUM_KIND(sum) :: "memory")
// clang-format on

// Where wgmma finds a quarter of K, from line x on.
INLINE ulong descriptor(const LineSide side, const uint tile, const uint x, const uint quarter) {
  return swizzled_descriptor(tile, x * LINE_BYTES + quarter * (side.along_x ? 16 * LINE_BYTES : 32),
                             side.along_x);
}

// A team's first `width` columns, which must be known at compile time.
INLINE void multiply_columns(const LineSide a_side, const LineSide b_side, const uint a_lines,
                             const uint b_lines, const uint width, sum_t* sums) {
  HIDDEN("wgmma.fence.sync.aligned;");
  UNROLL for (uint quarter = 0; quarter < 4; ++quarter) {
    UNROLL for (uint i = 0; i < FRAGMENTS_DOWN; ++i) {
      const ulong a = descriptor(a_side, a_lines, i * 64, quarter);
      const ulong b = descriptor(b_side, b_lines, 0, quarter);
      FOR_EACH_WIDTH(MULTIPLY_IF, width, FRAGMENT(sums, i, 0), a, b)
    }
  }
  HIDDEN("wgmma.commit_group.sync.aligned;");
}

INLINE void multiply_tiles(const LineSide a_side, const LineSide b_side, const uint a_tile,
                           const uint b_tile, sum_t* sums) {
  multiply_columns(a_side, b_side, a_tile + team_row(0) * LINE_BYTES,
                   b_tile + team_column() * LINE_BYTES, 4 * N0, sums);
}

// Makes this work-item's copies visible to wgmma.
INLINE void publish_tile(void) { HIDDEN("fence.proxy.async.shared::cta;"); }

INLINE void await_older_products(void) { HIDDEN("wgmma.wait_group.sync.aligned 1;"); }

INLINE void await_products(sum_t* sums) {
  HIDDEN("wgmma.wait_group.sync.aligned 0;");
  UNROLL for (uint i = 0; i < M0 * N0; ++i) PIN(sums[i]);
}
