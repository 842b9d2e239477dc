// Which sums of a tile a work-item of `mma` or `wgmma` holds. A warp is 4 work-items along N by 8
// along M. Its sums are fragments of 16 x 8, in each of which a work-item has four:
//
//            columns 2x, 2x + 1
//     row y      | 0  1 |
//     row y + 8  | 2  3 |
//
// A team works on one block of the tile: one warp for mma, and four, one under another, for wgmma.

#include "common/group.cl"

#if !defined(WGMMA)
#error needs WGMMA
#endif

#define TEAM_WARPS (WGMMA ? 4 : 1)
#define TEAMS_ACROSS (LWS_X / 4)
#define FRAGMENTS_DOWN (M0 / 2)
#define FRAGMENTS_ACROSS (N0 / 2)

// The whole tile is one pass. The padding keeps a warp's eight rows on different banks.
#define PASS_PITCH (TILE_N + 8)
// Beside products this fast, writing the output is a large share of the time.
#define UNROLLS_OUTPUT 1

INLINE uint row_in_pass(const uint pass, const uint line) { return line; }

INLINE uint own_team(void) { return (uint)get_local_id(0) % THREADS / (32 * TEAM_WARPS); }
INLINE uint team_column(void) { return own_team() % TEAMS_ACROSS * 4 * N0; }

// The first row of the team's i-th row of fragments.
INLINE uint team_row(const uint i) {
  return (own_team() / TEAMS_ACROSS * FRAGMENTS_DOWN + i) * 16 * TEAM_WARPS;
}

INLINE uint own_row(const uint i) {
  return team_row(i) + get_local_id(0) / 32 % TEAM_WARPS * 16 + get_local_id(0) % 32 / 4;
}

INLINE uint own_column(const uint j) { return team_column() + j * 8 + get_local_id(0) % 4 * 2; }

#define FRAGMENT(sums, i, j) ((sums) + ((i)*FRAGMENTS_ACROSS + (j)) * 4)

INLINE void stage_sums(const sum_t* sums, local sum_t* scratch) {
  typedef JOIN(sum_t, 2) pair_t;
  UNROLL for (uint i = 0; i < FRAGMENTS_DOWN; ++i) {
    UNROLL for (uint j = 0; j < FRAGMENTS_ACROSS; ++j) {
      const sum_t* fragment = FRAGMENT(sums, i, j);
      local sum_t* to = scratch + own_row(i) * PASS_PITCH + own_column(j);
      *(local pair_t*)to = (pair_t)(fragment[0], fragment[1]);
      *(local pair_t*)(to + 8 * PASS_PITCH) = (pair_t)(fragment[2], fragment[3]);
    }
  }
}
