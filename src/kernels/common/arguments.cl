// What the host passes to every kernel, by value. The host includes this file too, so both sides
// agree on it. Wide fields come first and sizes are multiples of 8, so the compiler adds no
// padding.
//
// "x" is an operand's other dimension than K: a row of A, or a column of B.

// For block-quantised weights, strides count bytes, and `k_stride` is their padded K.
typedef struct {
  ulong offset;
  ulong batch_stride;
  ulong stride;    // From one x, panel or packed row to the next.
  ulong k_stride;  // From one k to the next.
  uint group;      // Blocks in a packed row; for STRIDED, log2 of the panel width; else parts of a
                   // converted A.
  uint aligned;    // Every quad that a kernel may read is whole, and aligned to its size.
  uint zero;       // The zero point of an 8-bit type,
  uint has_zeros;  // unless each x has its own.
  ulong outer_stride;
} Operand;

typedef struct {
  ulong offset;
  ulong batch_stride;
  ulong row_stride;
  ulong column_stride;
  ulong bias_offset;
  ulong multipliers_offset;
  ulong shifts_offset;
  ulong zeros_offset;
  ulong outer_stride;
  ulong gated_shift;     // Added to an element's place in C, modulo 2^64, these give its place
  ulong residual_shift;  // in those two.
  float alpha;
  float beta;
  float low;
  float high;
  int lowest;  // From here to `is_per_column`: for 8-bit types.
  int highest;
  int zero;
  int multiplier;
  int shift;
  uint is_per_column;
  uint has_bias;
  uint is_swapped;  // The caller's columns are our rows.
  uint has_column_sums;
  uint activation;
  uint by_columns;  // C has dense rows, and a bias or a scale depends on the column alone.
  uint direct;      // Also only a bias and a clamp: C may be written from registers.
  uint aligned;     // Its quads, and the bias's, are whole and aligned to their size.
  uint has_gated;
  uint has_residual;
  uint rounds_to_even;
} Output;

// Which work-group computes what. The first `whole_tiles` groups take a tile each. The steps
// through K of the remaining tiles are laid end to end, and each later group takes `share` of them.
typedef struct {
  ulong partials_offset;
  uint tile_rows;
  uint tile_columns;
  uint tiles_m;  // These two leave out the edge tiles (see schedule.cl).
  uint tiles_n;
  uint right_edge_tiles;  // The edge tiles down the right of a matrix.
  uint edge_tiles;        // Those, and the ones along the bottom.
  uint tiles;
  uint whole_tiles;
  uint steps;
  uint share;
  uint straddles;  // 1 if a share may end one tile and start the next.
  uint groups;
  uint reduces;    // 1 if the groups add their sums themselves (see reduce_in_kernel.cl).
  uint band_rows;  // Tiles go down a band of this many rows before moving right.
  uint inner_batch;
  uint by_matrix_tiles;  // From here on: reciprocals (see schedule.cl).
  uint by_band_tiles;
  uint by_band_rows;
  uint by_last_band_rows;
  uint by_inner_batch;
  uint by_steps;
  uint by_share;
} Schedule;

// Groups add the sums of tiles this thin themselves, whatever C is.
enum { THIN_TILE_ROWS = 2 };

// `arrivals` has a counter for this many split tiles. After those, it has room for the tensor maps
// of MAPPED_PLANS plans (see tma/maps.cl).
enum { MOST_REDUCED_TILES = 4096, TENSOR_MAP_BYTES = 128, TENSOR_MAPS = 6, MAPPED_PLANS = 256 };

typedef struct {
  Operand a;
  Operand b;
  Output c;
  Schedule schedule;
  uint m;
  uint n;
  uint k;
  uint stack;  // If not 0, indices pick B from this many.
  uint maps;   // Which of the plans' tensor maps in `arrivals` are this one's.
  uint padding;
  ulong indices_offset;
  ulong index_stride;
} Arguments;

typedef struct {
  Operand from;
  Operand to;
  uint extent;
  uint k;
  uint blocks;        // Along x, padding included.
  uint depth_blocks;  // Along K, padding included.
  uint inner_batch;
  uint padding;
} PackArguments;

// One field of block-quantised weights, in a file or packed. Row r has `length` bytes of it.
typedef struct {
  ulong offset;
  ulong matrix_stride;
  ulong stride;  // Bytes for each row, with those of the planes that share its panel.
  uint start;    // Of those, the bytes that come before this plane.
  uint width;    // Rows in a panel.
  uint piece;    // Bytes of a row that lie together.
  uint length;
  uint record_bytes;
  uint padding;
} Plane;

typedef struct {
  Plane to;
  uint n;
  uint rows;  // Of all matrices.
} MoveArguments;

// An entry of move_bits's table is the plane times 2^16, plus the bit in its record; or this.
enum { NO_BIT = 0x7fffffff };

typedef struct {
  Operand from;
  ulong from_stride;
  ulong to_offset;
  uint lines;
  uint length;
  uint chunks;  // Of 16 bytes, from one line of the copy to the next.
  uint inner_batch;
} RealignArguments;

enum { ACTIVATION_NONE, ACTIVATION_CLAMP, ACTIVATION_GELU, ACTIVATION_SILU, ACTIVATION_GELU_TANH };
