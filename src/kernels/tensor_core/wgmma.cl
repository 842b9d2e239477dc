// Multiplies two tiles with Hopper's wgmma, which reads local memory itself and runs while the
// work-items go on. It gives the same names as mma.cl.
//
// The host defines WGMMA_SUMS_<n0>(kind, sums), the list of 2 * n0 operands, and
// WGMMA_TEXT_<n0>(types, tail), the instruction that numbers them.

#include "common/ptx.cl"
#include "tensor_core/fragment_layout.cl"
#include "tensor_core/lines.cl"

#define TILES_IN_USE 1

// clang-format off
#if INTEGERS
#define SUM_KIND "+r"
#define INSTRUCTION JOIN(WGMMA_TEXT_, N0)("k32.s32." A_PTX "." OF_B(PTX), "")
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
#define INSTRUCTION \
  JOIN(WGMMA_TEXT_, N0)("k16.f32." A_PTX "." OF_B(PTX), ", 1, 1, " A_TRANSPOSED ", " B_TRANSPOSED)
#endif

#define MULTIPLY(sums, a, b) \
  __asm__ volatile(HIDDEN_TEXT(INSTRUCTION) : JOIN(WGMMA_SUMS_, N0)(SUM_KIND, sums) : "l"(a), "l"(b))

// Keeps the compiler from moving a use of a sum across the asynchronous instructions.
#define PIN(sum) __asm__ volatile("" : SUM_KIND(sum) :: "memory")
// clang-format on

// Where wgmma finds a quarter of K, from line x on: an address, the bytes to the next 64 values of
// x along a line, the bytes to the next eight lines, and the swizzle. All count in units of 16.
INLINE ulong descriptor(const LineSide side, const uint tile, const uint x, const uint quarter) {
  const uint start = ((tile + x * LINE_BYTES) & 0x3FFFF) / 16;
  const uint skipped = quarter * (side.along_x ? 16 * LINE_BYTES : 32) / 16;
  const uint next_x = side.along_x ? 64 * LINE_BYTES / 16 : 1;
  const uint next_lines = 8 * LINE_BYTES / 16;
  return as_ulong((uint2)(start + skipped + (next_x << 16), next_lines | 1 << 30));
}

INLINE void multiply_tiles(const LineSide a_side, const LineSide b_side, const uint a_tile,
                           const uint b_tile, sum_t* sums) {
  HIDDEN("wgmma.fence.sync.aligned;");
  UNROLL for (uint quarter = 0; quarter < 4; ++quarter) {
    UNROLL for (uint i = 0; i < FRAGMENTS_DOWN; ++i) {
      MULTIPLY(FRAGMENT(sums, i, 0), descriptor(a_side, a_tile, team_row(i), quarter),
               descriptor(b_side, b_tile, team_column(), quarter));
    }
  }
  HIDDEN("wgmma.commit_group.sync.aligned;");
}

// Makes this work-item's copies visible to wgmma.
INLINE void publish_tile(void) { HIDDEN("fence.proxy.async.shared::cta;"); }

INLINE void await_older_products(void) { HIDDEN("wgmma.wait_group.sync.aligned 1;"); }

INLINE void await_products(sum_t* sums) {
  HIDDEN("wgmma.wait_group.sync.aligned 0;");
  UNROLL for (uint i = 0; i < M0 * N0; ++i) PIN(sums[i]);
}
