// Vectors and cache blocking, for CPUs. A work-group is one work-item, and computes a tile of up to
// TILE_M x TILE_N.
//
//   for each K0 values of k             K0 x TILE_N of B stays in L2
//     for each M0 rows                  M0 x K0 of A stays in L1
//       for each N0 columns             M0 x N0 sums stay in vector registers
//
// An unpacked B is first copied into contiguous strips, unless only one block of rows will read it.
// With a short K0 and a wide tile, that case streams B's rows at memory speed.

#define VECTORS (N0 / VECTOR)
#define B_IN_PLACE (B_LAYOUT == PANELS || (B_LAYOUT == ALONG_X && TILE_M == M0))
#define STRIPS (B_IN_PLACE ? 1 : TILE_N / N0)

typedef JOIN(float, VECTOR) vector_t;
typedef union {
  vector_t whole;
  float lanes[VECTOR];
} Lanes;

DEFINE_ACTIVATE(activate_vector, vector_t)

// OpenCL's own prefetch() does nothing on PoCL.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(pointer) __builtin_prefetch((const void*)(size_t)(pointer), 0, 2)
#else
#define PREFETCH(pointer) prefetch(pointer, 1)
#endif

// Copies `depth` x `columns` of an unpacked B into strips of [K0][N0], padded with zeros.
INLINE void copy_strips(const global element_t* b, const Operand operand, const uint columns,
                        const uint depth, Lanes* strips) {
  const size_t step = k_stride(B_LAYOUT, B_PANEL, operand);
  const uint whole = B_LAYOUT == ALONG_X ? columns / VECTOR : 0;
  const uint padded = CEIL_DIV(columns, N0) * VECTORS;
#define STRIP_VECTOR(k, v) strips[((v) / VECTORS * K0 + (k)) * VECTORS + (v) % VECTORS]
  for (uint k = 0; k < depth; ++k) {
    NO_UNROLL for (uint v = 0; v < whole; ++v) {
      PREFETCH(b + (k + 4) * step + v * VECTOR);
      STRIP_VECTOR(k, v).whole = READN(VECTOR, b + k * step + v * VECTOR);
    }
  }
  for (uint v = whole; v < padded; ++v) {
    const uint count = min((uint)VECTOR, sub_sat(columns, v * VECTOR));
    if (count < VECTOR) {
      for (uint k = 0; k < depth; ++k) STRIP_VECTOR(k, v).whole = 0;
    }
    for (uint lane = 0; lane < count; ++lane) {
      const global element_t* from = b + x_offset(B_LAYOUT, B_PANEL, operand, v * VECTOR + lane);
      for (uint k = 0; k < depth; ++k) STRIP_VECTOR(k, v).lanes[lane] = READ1(from + k * step);
    }
  }
}

// A macro, because B's vector comes from global or private memory.
#define MULTIPLY(b_vector)                                                \
  _Pragma("unroll 2") for (size_t k = 0; k < depth; ++k) {                \
    vector_t b_values[VECTORS];                                           \
    UNROLL for (uint v = 0; v < VECTORS; ++v) b_values[v] = (b_vector);   \
    UNROLL for (uint i = 0; i < M0; ++i) {                                \
      const vector_t a_value = (vector_t)(READ1(a_rows[i] + k * a_step)); \
      UNROLL for (uint v = 0; v < VECTORS; ++v) {                         \
        sums[i * VECTORS + v] += a_value * b_values[v];                   \
      }                                                                   \
    }                                                                     \
  }

INLINE vector_t read_ahead(const global element_t* from, const size_t ahead) {
  PREFETCH(from + ahead);
  return READN(VECTOR, from);
}

// Finishes the first `count` lanes of a vector of sums.
INLINE void finish_vector(const vector_t sum, const uint count, global element_t* c,
                          const global element_t* bias, const Output out, const uint batch,
                          const uint row, const uint column) {
  c += c_offset(out, batch, row, column);
  const bool contiguous = count >= VECTOR && out.column_stride == 1;
  Lanes value = {sum};
  if (contiguous) {
    value.whole = out.alpha * sum;
    if (out.beta != 0) value.whole += out.beta * READN(VECTOR, c);
    if (out.bias_along == BIAS_COLUMNS) value.whole += READN(VECTOR, bias + out.bias_offset + column);
    if (out.bias_along == BIAS_ROWS) value.whole += READ1(bias + out.bias_offset + row);
  } else {
    NO_UNROLL for (uint j = 0; j < min(count, (uint)VECTOR); ++j) {
      value.lanes[j] = affine(value.lanes[j], c + j * out.column_stride, bias, out, row, column + j);
    }
  }
  value.whole = activate_vector(value.whole, out);
  if (contiguous) {
    WRITEN(VECTOR, value.whole, c);
  } else {
    NO_UNROLL for (uint j = 0; j < min(count, (uint)VECTOR); ++j) {
      WRITE1(value.lanes[j], c + j * out.column_stride);
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void cached(
    const global element_t* restrict a, const global element_t* restrict b, global element_t* c,
    const global element_t* restrict bias, global float* partials, global uint* arrivals,
    const Arguments args) {
  const Corner corner = tile_corner(args.schedule, get_group_id(0));
  const uint rows = min(args.schedule.tile_rows, args.m - corner.row);
  const uint columns = min(args.schedule.tile_columns, args.n - corner.column);
  const size_t a_step = k_stride(A_LAYOUT, A_PANEL, args.a);
  const size_t b_step = k_stride(B_LAYOUT, B_PANEL, args.b);
  a += matrix_offset(args.a, corner.batch);
  b += matrix_offset(args.b, corner.batch);
  Lanes strips[STRIPS * K0 * VECTORS];
  vector_t tile[TILE_M * TILE_N / VECTOR];

  for (uint first_k = 0; first_k < args.k; first_k += K0, a += K0 * a_step, b += K0 * b_step) {
    const uint depth = min((uint)K0, args.k - first_k);
    const bool last = first_k + depth == args.k;
    // Columns from here on come from `strips`. In place, that is at most one ragged block.
    const uint copied = B_LAYOUT == PANELS ? columns : B_IN_PLACE ? columns / N0 * N0 : 0;
    if (copied < columns) {
      copy_strips(b + x_offset(B_LAYOUT, B_PANEL, args.b, corner.column + copied), args.b,
                  columns - copied, depth, strips);
    }

    vector_t* saved = tile;
    for (uint top = 0; top < rows; top += M0) {
      const uint row = corner.row + top;
      const global element_t* a_rows[M0];
      UNROLL for (uint i = 0; i < M0; ++i) {
        a_rows[i] = a + x_offset(A_LAYOUT, A_PANEL, args.a, min(row + i, args.m - 1));
      }

      for (uint left = 0; left < columns; left += N0, saved += last && first_k == 0 ? 0 : M0 * VECTORS) {
        const uint column = corner.column + left;
        vector_t sums[M0 * VECTORS];
        if (first_k == 0) {
          UNROLL for (uint i = 0; i < M0 * VECTORS; ++i) sums[i] = 0;
        } else {
          UNROLL for (uint i = 0; i < M0 * VECTORS; ++i) sums[i] = saved[i];
        }

        if (B_IN_PLACE && left < copied) {
          const global element_t* b_columns[VECTORS];
          UNROLL for (uint v = 0; v < VECTORS; ++v) {
            const uint x = min(column + v * VECTOR, (args.n - 1) / VECTOR * VECTOR);
            b_columns[v] = b + x_offset(B_LAYOUT, B_PANEL, args.b, x);
          }
          const size_t ahead = B_LAYOUT == PANELS ? 32 * B_PANEL : 4 * N0;
          MULTIPLY(read_ahead(b_columns[v] + k * b_step, ahead))
        } else if (B_LAYOUT != PANELS) {
          const Lanes* strip = strips + (left - copied) / N0 * K0 * VECTORS;
          MULTIPLY(strip[k * VECTORS + v].whole)
        }

        if (last && is_plain(args.c) && top + M0 <= rows && left + N0 <= columns) {
          global element_t* to = c + c_offset(args.c, corner.batch, row, column);
          UNROLL for (uint i = 0; i < M0 * VECTORS; ++i) {
            WRITEN(VECTOR, args.c.alpha * sums[i],
                   to + i / VECTORS * args.c.row_stride + i % VECTORS * VECTOR);
          }
          continue;
        }
        UNROLL for (uint i = 0; i < M0 * VECTORS; ++i) saved[i] = sums[i];
        if (!last) continue;
        NO_UNROLL for (uint i = 0; i < min((uint)M0, rows - top) * VECTORS; ++i) {
          const uint across = i % VECTORS * VECTOR;
          if (left + across >= columns) continue;
          finish_vector(saved[i], columns - left - across, c, bias, args.c, corner.batch,
                        row + i / VECTORS, column + across);
        }
      }
    }
  }
}
