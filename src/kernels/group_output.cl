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

// The row of the tile that position `at` of a pass belongs to.
INLINE uint row_in_pass(const uint pass, const uint at) {
  return row_in_tile(at / TILE_N % LWS_Y, pass * PASS_ROWS + at / TILE_N / LWS_Y);
}

INLINE void write_quads(const local float* scratch, const uint pass, const Corner corner,
                        const bool split, global float* slot, global element_t* c,
                        const global element_t* bias, const Arguments args) {
  NO_UNROLL for (uint at = get_local_id(0) * 4; at < PASS_FLOATS; at += THREADS * 4) {
    const uint row = corner.row + row_in_pass(pass, at);
    const uint column = corner.column + at % TILE_N;
    if (row >= args.m || column >= args.n) continue;
    float4 sum = *(const local float4*)(scratch + at);
    UNROLL for (uint z = 1; z < LWS_Z; ++z) {
      sum = sum + *(const local float4*)(scratch + z * PASS_FLOATS + at);
    }
    if (split) {
      *(global float4*)(slot + row_in_pass(pass, at) * TILE_N + at % TILE_N) = sum;
    } else {
      finish_quad(sum, read_bias_quad(bias, args.c, column),
                  c + c_offset(args.c, corner.batch, row, column), args.c);
    }
  }
}

INLINE float sum_of_slices(const local float* scratch, const uint at) {
  float sum = scratch[at];
  UNROLL for (uint z = 1; z < LWS_Z; ++z) sum += scratch[z * PASS_FLOATS + at];
  return sum;
}

INLINE void write_elements(const local float* scratch, const uint pass, const Corner corner,
                           global element_t* c, const global element_t* bias,
                           const Arguments args) {
  const uint rows = args.m - corner.row;
  const uint columns = args.n - corner.column;
  if (is_plain(args.c)) {
    c += c_offset(args.c, corner.batch, corner.row, corner.column);
#pragma unroll 4
    for (uint at = get_local_id(0); at < PASS_FLOATS; at += THREADS) {
      const uint row = row_in_pass(pass, at);
      if (row >= rows || at % TILE_N >= columns) continue;
      WRITE1(args.c.alpha * sum_of_slices(scratch, at), c + row * args.c.row_stride + at % TILE_N);
    }
    return;
  }
  NO_UNROLL for (uint at = get_local_id(0); at < PASS_FLOATS; at += THREADS) {
    const uint row = row_in_pass(pass, at);
    if (row >= rows || at % TILE_N >= columns) continue;
    finish_element(sum_of_slices(scratch, at), c, bias, args.c, corner.batch, corner.row + row,
                   corner.column + at % TILE_N);
  }
}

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

    if (split || (args.c.direct && args.c.aligned)) {
      write_quads(scratch, pass, corner, split, slot, c, bias, args);
    } else {
      write_elements(scratch, pass, corner, c, bias, args);
    }
  }
}
