// Writes a tensor-core tile (see pass.cl) to rows of C that start anywhere. Narrow stores
// would take as long as the product, so each row is cut where its own address is aligned:
//
//     | head |  quad  |  quad  | ... |  quad  | rest |

#include "epilogue/pass.cl"

// A work-item's rows are a multiple of four apart, so they all have the same head.
#define SHIFTERS_ACROSS MIN(LOWEST_BIT(TILE_N / 4), THREADS / 4)
#define SHIFTERS_DOWN (THREADS / SHIFTERS_ACROSS)

INLINE uint head_of(const global output_t* row) { return -(uint)(ulong)row / sizeof(output_t) % 4; }

INLINE void write_shifted_column(const local sum_t* from, const uint head, const int rows,
                                 global output_t* to, const ColumnQuad columns, const Output out) {
  QUAD_UNROLL for (int row = 0; row < TILE_M; row += SHIFTERS_DOWN) {
    const sum4_t first = *(const local sum4_t*)(from + row * PASS_PITCH);
    const sum4_t second = *(const local sum4_t*)(from + row * PASS_PITCH + 4);
    const sum4_t low = head & 2 ? (sum4_t)(first.s23, second.s01) : first;
    const sum4_t sum = head & 1 ? (sum4_t)(low.s123, head & 2 ? second.s2 : second.s0) : low;
    if (row < rows) finish_quad(sum, columns, to + row * out.row_stride, out);
  }
}

#define WRITES_UNALIGNED
INLINE void write_unaligned(const local sum_t* scratch, const uint pass, const TileOrigin origin,
                            const Epilogue epilogue, const Arguments args) {
  const uint rows = min(args.m - origin.row, (uint)TILE_M);
  const uint columns = min(args.n - origin.column, (uint)TILE_N);
  global output_t* c = epilogue.c + c_offset(args.c, origin.batch, origin.row, origin.column);

  const uint own_row = (uint)get_local_id(0) / SHIFTERS_ACROSS;
  global output_t* own_c = c + own_row * args.c.row_stride;
  const uint own_head = head_of(own_c);
  NO_UNROLL for (uint x = (uint)get_local_id(0) % SHIFTERS_ACROSS * 4; x + own_head + 4 <= columns;
                 x += SHIFTERS_ACROSS * 4) {
    const ColumnQuad four = read_column_quad(epilogue, args.c, origin.column + x + own_head, false);
    const local sum_t* from = scratch + own_row * PASS_PITCH + x;
    const int own_rows = rows - own_row;
    if (args.c.activation == ACTIVATION_NONE) {
      write_shifted_column(from, own_head, own_rows, own_c + x + own_head, four, unclamped(args.c));
    } else {
      write_shifted_column(from, own_head, own_rows, own_c + x + own_head, four, args.c);
    }
  }

  // Four work-items take a row's head and its rest.
  NO_UNROLL for (uint row = (uint)get_local_id(0) / 4; row < rows; row += THREADS / 4) {
    global output_t* to = c + row * args.c.row_stride;
    const uint head = min(head_of(to), columns);
    UNROLL for (uint end = 0; end < 2; ++end) {
      const uint x = (uint)get_local_id(0) % 4 + end * (columns - (columns - head) % 4);
      if (x >= (end == 0 ? head : columns)) continue;
      finish_in_column(scratch[row * PASS_PITCH + x],
                       read_column(epilogue, args.c, origin.column + x), to + x, args.c);
    }
  }
}
