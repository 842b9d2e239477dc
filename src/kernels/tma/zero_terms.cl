// Zero points for `tma` (see accumulators.cl for the terms). A lane adds up a quarter of each of
// its own rows of A while wgmma runs. Column sums come with packed weights.

#include "tensor_core/line_sums.cl"

INLINE void add_own_rows(const local uchar* tile, uint* row_sums) {
  UNROLL for (uint i = 0; i < M0; ++i) {
    const uint row = own_row(i / 2) + i % 2 * 8;
    UNROLL for (uint turn = 0; turn < 2; ++turn) {
      // Neighbouring rows start in different halves, and so on different banks.
      const uint chunk = (uint)get_local_id(0) % 8 ^ turn * 4;
      const uint4 words = *(const local uint4*)(tile + row * LINE_BYTES + chunk * 16);
      row_sums[i] = add_chunk(OF_A(IS_SIGNED), words, row_sums[i]);
    }
  }
}

// `kept` has the sums of the matrix's columns, or is null where another segment subtracts them.
INLINE void subtract_zeros(uint* row_sums, const global uint* kept, const uint depth,
                           const TileOrigin origin, const Epilogue epilogue, const Arguments args,
                           uint* sums) {
  UNROLL for (uint i = 0; i < M0; ++i) {
    UNROLL for (uint bit = 1; bit < 4; bit *= 2) row_sums[i] += from_lane_across(row_sums[i], bit);
    row_sums[i] -= depth * args.a.zero;
  }
  // Each loop is free of branches, so that its loads are in flight together.
#define SUBTRACT(term)                                                              \
  UNROLL for (uint j = 0; j < N0; ++j) {                                            \
    const uint column = min(origin.column + own_column(j / 2) + j % 2, args.n - 1); \
    UNROLL for (uint i = 0; i < M0; ++i) {                                          \
      FRAGMENT(sums, i / 2, j / 2)[i % 2 * 2 + j % 2] -= (term);                    \
    }                                                                               \
  }
  if (kept) {
    SUBTRACT(args.a.zero * kept[column]);
  }
  if (args.b.has_zeros) {
    SUBTRACT(zero_point(RHS, epilogue, args, column) * row_sums[i]);
  } else {
    SUBTRACT(args.b.zero * row_sums[i]);
  }
}
