// What the host passes to every kernel, by value. The host includes this file too, so both sides
// agree on it. Wide fields come first and sizes are multiples of 8, so the compiler adds no
// padding.
//
// "x" is an operand's other dimension than K: a row of A, or a column of B.

typedef struct {
  ulong offset;
  ulong batch_stride;
  ulong stride;    // From one x, panel or packed row to the next.
  ulong k_stride;  // From one k to the next.
  uint group;      // Blocks in a packed row; for STRIDED, log2 of the panel width.
  uint aligned;    // Every quad that a kernel may read is whole, and aligned to its size.
  uint zero;       // The zero point of an 8-bit type.
  uint padding;
} Operand;

typedef struct {
  ulong offset;
  ulong batch_stride;
  ulong row_stride;
  ulong column_stride;
  ulong bias_offset;
  ulong multipliers_offset;
  ulong shifts_offset;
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
  uint direct;      // Also no beta, and at most a clamp: C may be written from registers.
  uint aligned;     // Its quads, and the bias's, are whole and aligned to their size.
  uint padding;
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
  uint reduces;  // 1 if the groups add their sums themselves (see reduce_in_kernel.cl).
  uint padding;
} Schedule;

typedef struct {
  Operand a;
  Operand b;
  Output c;
  Schedule schedule;
  uint m;
  uint n;
  uint k;
  uint batch;
} Arguments;

typedef struct {
  Operand from;
  Operand to;
  uint extent;
  uint k;
  uint blocks;        // Along x, padding included.
  uint depth_blocks;  // Along K, padding included.
} PackArguments;

typedef struct {
  ulong from_offset;
  ulong from_batch_stride;
  ulong from_stride;
  ulong to_offset;
  uint lines;
  uint length;
  uint chunks;  // Of 16 bytes, from one line of the copy to the next.
  uint padding;
} RealignArguments;

enum { ACTIVATION_NONE, ACTIVATION_CLAMP, ACTIVATION_GELU, ACTIVATION_SILU };
