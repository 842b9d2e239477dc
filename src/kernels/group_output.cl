// Writes a work-group's tile by way of local memory. That adds up its slices of K, coalesces the
// stores at any alignment, and needs only one copy of the long epilogue.
//
// A work-item's rows and columns come in runs (of ROW_RUN and of 4) that are dealt out in turn,
// so neighbouring work-items hold neighbouring quads.

#define THREADS (LWS_X * LWS_Y * LWS_Z)
#define TILE_M (M0 * LWS_Y)
#define TILE_N (N0 * LWS_X)
#define TILE_K (K0 * LWS_Z)
#define ROW_RUN (M0 % 4 == 0 ? 4 : M0)

// The host sets PASS_ROWS, the rows of each work-item that fit in local memory at once.
#define PASS_FLOATS (PASS_ROWS * LWS_Y * TILE_N)

typedef struct {
  uint x;
  uint y;
  uint z;
} Place;

INLINE uint row_in_tile(const uint y, const uint i) {
  return (i / ROW_RUN * LWS_Y + y) * ROW_RUN + i % ROW_RUN;
}

INLINE uint column_in_tile(const uint x, const uint j) { return (j / 4 * LWS_X + x) * 4 + j % 4; }

// `split` sends the sums to `slot` rather than to C.
INLINE void write_tile(const float* sums, local float* scratch, const Place place,
                       const Corner corner, const bool split, global float* slot,
                       global element_t* c, const global element_t* bias, const Arguments args,
                       const uint passes) {
  NO_UNROLL for (uint pass = 0; pass < passes; ++pass) {
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint i = 0; i < M0; ++i) {
      if (i / PASS_ROWS != pass) continue;
      local float* to =
          scratch + place.z * PASS_FLOATS + (i % PASS_ROWS * LWS_Y + place.y) * TILE_N;
      UNROLL for (uint j = 0; j < N0; j += 4) {
        *(local float4*)(to + column_in_tile(place.x, j)) = gather_quad(sums + i * N0 + j);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    NO_UNROLL for (uint at = get_local_id(0); at < PASS_FLOATS; at += THREADS) {
      const uint line = at / TILE_N;
      const uint row = row_in_tile(line % LWS_Y, pass * PASS_ROWS + line / LWS_Y);
      const uint column = at % TILE_N;
      float sum = scratch[at];
      UNROLL for (uint z = 1; z < LWS_Z; ++z) sum += scratch[z * PASS_FLOATS + at];
      if (split) {
        slot[row * TILE_N + column] = sum;
      } else if (corner.row + row < args.m && corner.column + column < args.n) {
        finish_element(sum, c, bias, args.c, corner.batch, corner.row + row,
                       corner.column + column);
      }
    }
  }
}
