// Which sums of a tile a work-item holds, in plain OpenCL C. Its rows and columns come in runs
// (of ROW_RUN and of 4) that are dealt out in turn, so neighbours hold neighbouring quads.

#include "common/group.cl"

#if !defined(PASS_ROWS)
#error needs PASS_ROWS
#endif

#define ROW_RUN (M0 % 4 == 0 ? 4 : M0)
#define PASS_PITCH TILE_N
#define UNROLLS_OUTPUT 0

typedef struct {
  uint x;
  uint y;
  uint z;
} ThreadCoord;

INLINE uint row_in_tile(const uint y, const uint i) {
  return (i / ROW_RUN * LWS_Y + y) * ROW_RUN + i % ROW_RUN;
}

INLINE uint column_in_tile(const uint x, const uint j) { return (j / 4 * LWS_X + x) * 4 + j % 4; }

INLINE uint row_in_pass(const uint pass, const uint line) {
  return row_in_tile(line % LWS_Y, pass * PASS_ROWS + line / LWS_Y);
}

// Puts a pass in local memory, for group_output.cl.
INLINE void stage_pass(const sum_t* sums, const ThreadCoord coord, const uint pass,
                       local sum_t* scratch) {
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (uint i = 0; i < M0; ++i) {
    if (i / PASS_ROWS != pass) continue;
    local sum_t* to = scratch + ((coord.z * PASS_ROWS + i % PASS_ROWS) * LWS_Y + coord.y) * TILE_N;
    UNROLL for (uint j = 0; j < N0; j += 4) {
      *(local sum4_t*)(to + column_in_tile(coord.x, j)) = gather_quad(sums + i * N0 + j);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}
