// How an operand's tile lies in local memory for the tensor cores, and where it comes from.
//
// A tile is lines of 128 bytes, each eight chunks of 16. Chunk c of line l lies in place c ^ l % 8,
// which spreads a column of chunks over all banks and is the order that wgmma expects.
//
//   lines along K   line x holds TILE_K values of k
//   lines along x   line (x / 64) * 64 + k holds 64 values of x; only halves can be read that way
//
// A k beyond the matrix becomes zero. An x beyond it may hold anything: its sums are thrown away.

#include "common/group.cl"
#include "common/ptx.cl"

#if !defined(A_CONVERTED)
#error needs A_CONVERTED
#endif

#define LINE_BYTES 128
// Both operands have elements of this size.
#define ELEMENT_BYTES OF_B(BYTES)
#if A_CONVERTED
#define A_PTX OF_B(PTX)
#else
#define A_PTX OF_A(PTX)
#endif
#define CHUNK_ELEMENTS (16 / ELEMENT_BYTES)
#define LINES_AT_ONCE (THREADS / 8)
#define LINES_ALONG_X(layout, extent) \
  ((layout) == ALONG_X && ELEMENT_BYTES == 2 && (extent) % 64 == 0)

typedef struct {
  int layout;
  uint extent;
  bool along_x;  // How its lines run in local memory.
  uint tile;     // Where the lines start in a stage.
  uint tails;    // Where their tails start (see skewed_lines.cl).
} LineSide;

#define IS_CONTIGUOUS(side) ((side).layout == ALONG_K || (side).along_x)

// A work-item copies one chunk in each turn, unless the tile has run out.
#define TURNS(side) CEIL_DIV((side).extent, LINES_AT_ONCE)
#define IS_PRESENT(side, turn) \
  ((side).extent % LINES_AT_ONCE == 0 || get_local_id(0) + (turn)*THREADS < (side).extent * 8)

// Along x, the lines for one k follow each other in the matrix, as one run. Along K, each is a run.
#define RUNS(side) ((side).along_x ? 64 : (side).extent)
#define RUN_BYTES(side) ((side).along_x ? (int)(side).extent * ELEMENT_BYTES : LINE_BYTES)

INLINE uint swizzled(const uint line, const uint chunk) {
  return line * LINE_BYTES + (chunk ^ line % 8) * 16;
}

// The part of an operand that a segment reads.
typedef struct {
  const global uchar* start;
  size_t line_bytes;         // Between lines in global memory.
  int width;                 // Values of x that exist from the tile's first on.
  size_t passed;             // Bytes from `start` to the next tile. A multiple of LINE_BYTES.
  uint id;                   // The work-item's number. `own_part` sets this and the next two.
  const global uchar* from;  // The work-item's first chunk of the next tile.
  uint to;                   // Where in a stage that chunk goes.
} Source;

INLINE Source source_of(const LineSide side, elements_t matrix, const Operand operand,
                        const Batch batch, const uint first_x, const uint limit,
                        const uint first_k) {
  const size_t step = k_stride(side.layout, 1, operand);
  matrix = advanced(
      RHS, matrix,
      matrix_offset(operand, batch) + x_offset(side.layout, 1, operand, first_x) + first_k * step);
  const Source source = {(const global uchar*)matrix,
                         (side.layout == ALONG_K ? operand.stride : step) * ELEMENT_BYTES,
                         limit - first_x};
  return source;
}

// Adds the work-item's own addresses. HIDE makes the compiler keep them in registers. Without it,
// the compiler works them out again in every step of the main loop.
INLINE Source own_part(const LineSide side, Source source) {
  uint id = get_local_id(0);
  HIDE("+r", id);
  source.id = id % THREADS;
  source.from = source.start + source.id / 8 * source.line_bytes + source.id % 8 * 16;
  source.to = side.tile + swizzled(source.id / 8, source.id % 8);
  HIDE("+l", source.from);
  HIDE("+r", source.to);
  return source;
}

INLINE Source moved(const LineSide side, Source source, const uint steps) {
  const size_t bytes = steps * (side.layout == ALONG_K ? LINE_BYTES : TILE_K * source.line_bytes);
  source.passed += bytes;
  source.from += bytes;
  return source;
}
