// Multiplies two tiles with mma.sync, by way of registers. For compute capability 8.0 and later.

#include "tensor_core/fragment_layout.cl"
#include "tensor_core/lines.cl"

// clang-format off
#define LOAD_MATRICES(suffix, to, address)                                                      \
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" suffix ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                   : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address))

#define MMA(shape_and_types, kind, sums, a, b_low, b_high)                        \
  __asm__("mma.sync.aligned." shape_and_types                                     \
          " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"      \
          : kind((sums)[0]), kind((sums)[1]), kind((sums)[2]), kind((sums)[3])    \
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_low), "r"(b_high))
// clang-format on

// 16 values of x by 32 bytes of k, as four matrices. An instruction takes neighbouring registers,
// so x changes first for A, and k for B.
INLINE void read_operand(const LineSide side, const bool k_first, const uint tile, const uint x,
                         const uint quarter, uint* words) {
  const uint lane = own_lane();
  const uint x_half = k_first ? lane / 16 : lane / 8 % 2;
  const uint k_half = k_first ? lane / 8 % 2 : lane / 16;
  if (side.along_x) {
    const uint address = tile + swizzled(k_half * 8 + lane % 8, x % 64 / 8 + x_half) +
                         (x / 64 * 64 + quarter * 16) * LINE_BYTES;
    LOAD_MATRICES(".trans", words, address);
  } else {
    const uint own = swizzled(x_half * 8 + lane % 8, quarter * 2 + k_half);
    LOAD_MATRICES("", words, tile + own + x * LINE_BYTES);
  }
}

// A warp's operands for a quarter of a step.
typedef struct {
  uint a[FRAGMENTS_DOWN][4];
  uint b[FRAGMENTS_ACROSS / 2][4];
} Quarter;

INLINE void read_quarter(const LineSide a_side, const LineSide b_side, const uint stage,
                         const uint quarter, Quarter* to) {
  UNROLL for (uint i = 0; i < FRAGMENTS_DOWN; ++i) {
    read_operand(a_side, false, stage + a_side.tile, team_row(i), quarter, to->a[i]);
  }
  UNROLL for (uint j = 0; j < FRAGMENTS_ACROSS / 2; ++j) {
    read_operand(b_side, true, stage + b_side.tile, team_column() + j * 16, quarter, to->b[j]);
  }
}

INLINE void multiply_quarter(const Quarter* from, sum_t* sums) {
  UNROLL for (uint j = 0; j < FRAGMENTS_ACROSS; ++j) {
    const uint* b = from->b[j / 2] + j % 2 * 2;
    UNROLL for (uint i = 0; i < FRAGMENTS_DOWN; ++i) {
#if INTEGERS
      MMA("m16n8k32.row.col.s32." A_PTX "." OF_B(PTX) ".s32", "+r", FRAGMENT(sums, i, j),
          from->a[i], b[0], b[1]);
#else
      MMA("m16n8k16.row.col.f32." A_PTX "." OF_B(PTX) ".f32", "+f", FRAGMENT(sums, i, j),
          from->a[i], b[0], b[1]);
#endif
    }
  }
}

INLINE void publish_tile(void) {}
