// How warps share block-quantised weights, which go to the tensor cores without leaving registers.
//
// The product is transposed: a panel's 16 columns are the instruction's 16 rows, and the rows of A
// are its columns, eight at a time. So a few rows waste little. A warp takes 128 values of k a
// step, and each lane reads its chunks whole:
//
//                  chunk 0   chunk 1   chunk 2   chunk 3
//    columns 0, 8  lane 0    lane 1    lane 2    lane 3
//    columns 1, 9  lane 4    lane 5    lane 6    lane 7
//        ...
//
// Each instruction takes the same few weights of every chunk. The order of k does not matter to a
// sum, as long as A follows it. A warp has N0 / 2 panels, and a group is WARPS_ACROSS by SLICES
// warps.

#define SLICES (LWS_Z / 4)
#define PASS_PITCH (TILE_N + 4)  // The 4 spreads a warp's stores over the banks.

#include "common/block_weights.cl"
#include "common/ptx.cl"
#include "epilogue/pass.cl"

#define WARPS_ACROSS (LWS_X / 8)
#define STEP_K (4 * CHUNK_K)
#define WARP_PANELS (N0 / 2)
#define ROW_BLOCKS CEIL_DIV(M0, 8)
#define SUMS (WARP_PANELS * ROW_BLOCKS * 4)
#define SUMS_OF(sums, panel, row_block) ((sums) + ((panel)*ROW_BLOCKS + (row_block)) * 4)

// From a shuffle, so that the compiler knows that the lanes agree, and keeps one copy for them all.
INLINE uint own_warp(void) {
  uint warp;
  __asm__("shfl.sync.idx.b32 %0, %1, 0, 31, 0xffffffff;"
          : "=r"(warp)
          : "r"((uint)get_local_id(0) / 32));
  return warp;
}

INLINE uint own_warp_across(void) { return own_warp() % WARPS_ACROSS; }
INLINE uint own_slice(void) { return SLICES == 1 ? 0 : own_warp() / WARPS_ACROSS; }
INLINE uint own_column(const uint j) { return (own_warp_across() * N0 + j) * 8 + own_lane() / 4; }

// (value & mask) ^ flip. The compiler would spend two instructions on two constants.
INLINE uint masked(const uint value, const uint mask, const uint flip) {
  uint bits;
  __asm__("lop3.b32 %0, %1, %2, %3, 0x6a;" : "=r"(bits) : "r"(value), "r"(mask), "r"(flip));
  return bits;
}

// Each of the four low nibbles of `picks` takes one of the eight bytes.
INLINE uint picked_bytes(const uint low, const uint high, const uint picks) {
  uint bytes;
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(low), "r"(high), "r"(picks));
  return bytes;
}

#if HAS_TABLE
// The signed entries for the four low nibbles.
INLINE uint table_entries(const uint codes) {
  const uint within = codes & 0x7777;
  return picked_bytes(picked_bytes(TABLE_0, TABLE_1, within),
                      picked_bytes(TABLE_2, TABLE_3, within), masked(codes >> 1, 0x4444, 0x3210));
}
#endif

// A work-item's weights for one step.
typedef struct {
  WeightChunk chunks[N0];
} StepWeights;

// If no panel is narrow, most addresses differ only by constants.
INLINE void own_columns(const global uchar* b, const Arguments args, const TileOrigin origin,
                        const bool has_whole_panels, WeightColumn* columns) {
  UNROLL for (uint j = 0; j < N0; ++j) {
    // Past N, the last panel is repeated.
    const uint first =
        min(origin.column + (own_warp_across() * WARP_PANELS + j / 2) * PANEL_COLUMNS,
            (args.n - 1) / PANEL_COLUMNS * PANEL_COLUMNS);
    columns[j] = weight_column(b, args.b, args.n, first);
    columns[j].seat = j % 2 * 8 + own_lane() / 4;
    if (has_whole_panels) {
      columns[j].width = PANEL_COLUMNS;
    } else {
      columns[j].seat = min(columns[j].seat, columns[j].width - 1);
    }
  }
}

// Past K, the last chunk is repeated, and meets zeros in A.
INLINE void read_step(const WeightColumn* columns, const uint k, const bool is_within_k,
                      StepWeights* weights) {
  uint chunk = k / CHUNK_K + own_lane() % 4;
  if (!is_within_k) chunk = min(chunk, columns[0].depth / CHUNK_K - 1);
  UNROLL for (uint j = 0; j < N0; ++j) read_chunk(columns[j], chunk, weights->chunks + j);
}

// There is one pass, with every row.
INLINE uint row_in_pass(const uint pass, const uint line) { return line; }

INLINE void stage_sums(const float* sums, local float* scratch) {
  // Here, since these shuffle, and below not all lanes take part.
  scratch += own_slice() * SLICE_PITCH + own_column(0);
  UNROLL for (uint j = 0; j < N0; ++j) {
    UNROLL for (uint i = 0; i < 2 * ROW_BLOCKS; ++i) {
      const uint row = i / 2 * 8 + own_lane() % 4 * 2 + i % 2;
      if (M0 % 8 == 0 || row < M0) {
        scratch[row * PASS_PITCH + j * 8] = SUMS_OF(sums, j / 2, i / 2)[j % 2 * 2 + i % 2];
      }
    }
  }
}
