// Brings operands into the float vectors that `cached` multiplies.

#include "common/product.cl"

#if !defined(VECTOR) || !defined(B_PANEL)
#error needs VECTOR, B_PANEL
#endif

#define VECTORS (N0 / VECTOR)

typedef JOIN(float, VECTOR) vector_t;
typedef union {
  vector_t whole;
  float lanes[VECTOR];
} Lanes;

// `of` is OF_A or OF_B.
#if INTEGERS
#define READ_FLOAT(of, from) ((float)*(from))
#define READ_FLOATS(of, width, from) JOIN(convert_float, width)(JOIN(vload, width)(0, from))
#else
#define READ_FLOAT(of, from) of(READ1)(from)
#define READ_FLOATS(of, width, from) of(READN)(width, from)
#endif

// OpenCL's own prefetch() does nothing on PoCL.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(pointer) __builtin_prefetch((const void*)(size_t)(pointer), 0, 2)
#else
#define PREFETCH(pointer) prefetch((const global uchar*)(pointer), 1)
#endif

#define STRIP_VECTOR(k, v) strips[((v) / VECTORS * K0 + (k)) * VECTORS + (v) % VECTORS]

#if !B_IN_BLOCKS
INLINE vector_t read_and_prefetch(const global b_t* from, const size_t ahead) {
  PREFETCH(from + ahead);
  return READ_FLOATS(OF_B, VECTOR, from);
}

// Transposes a square of VECTOR lines by dealing out even and odd lanes, log2(VECTOR) times.
INLINE void transpose(vector_t* lines) {
  UNROLL for (uint round = 1; round < VECTOR; round *= 2) {
    vector_t dealt[VECTOR];
    UNROLL for (uint i = 0; i < VECTOR / 2; ++i) {
      dealt[i] = (vector_t)(lines[2 * i].even, lines[2 * i + 1].even);
      dealt[VECTOR / 2 + i] = (vector_t)(lines[2 * i].odd, lines[2 * i + 1].odd);
    }
    UNROLL for (uint i = 0; i < VECTOR; ++i) lines[i] = dealt[i];
  }
}

// Copies `depth` x `columns` of an unpacked B into strips of [K0][N0], padded with zeros.
INLINE void copy_strips(const global b_t* b, const Operand operand, const uint columns,
                        const uint depth, Lanes* strips) {
  const size_t step = k_stride(B_LAYOUT, B_PANEL, operand);
  const uint whole = columns / VECTOR;
  const uint whole_depth = B_LAYOUT == ALONG_X ? depth : depth / VECTOR * VECTOR;
  if (B_LAYOUT == ALONG_X) {
    for (uint k = 0; k < depth; ++k) {
      NO_UNROLL for (uint v = 0; v < whole; ++v) {
        STRIP_VECTOR(k, v).whole = read_and_prefetch(b + k * step + v * VECTOR, 4 * step);
      }
    }
  } else {
    for (uint v = 0; v < whole; ++v) {
      for (uint k = 0; k < whole_depth; k += VECTOR) {
        vector_t square[VECTOR];
        UNROLL for (uint i = 0; i < VECTOR; ++i) {
          square[i] =
              read_and_prefetch(b + (v * VECTOR + i) * operand.stride + k, VECTOR * operand.stride);
        }
        transpose(square);
        UNROLL for (uint i = 0; i < VECTOR; ++i) STRIP_VECTOR(k + i, v).whole = square[i];
      }
    }
  }

  // The edges, an element at a time.
  for (uint v = whole_depth < depth ? 0 : whole; v < CEIL_DIV(columns, N0) * VECTORS; ++v) {
    const uint count = min((uint)VECTOR, sub_sat(columns, v * VECTOR));
    const uint first_k = v < whole ? whole_depth : 0;
    for (uint k = first_k; k < depth; ++k) STRIP_VECTOR(k, v).whole = 0;
    for (uint lane = 0; lane < count; ++lane) {
      const global b_t* from = b + x_offset(B_LAYOUT, B_PANEL, operand, v * VECTOR + lane);
      for (uint k = first_k; k < depth; ++k)
        STRIP_VECTOR(k, v).lanes[lane] = READ_FLOAT(OF_B, from + k * step);
    }
  }
}
#endif

// Widens `depth` values of a row of A, less the zero point, and returns their sum.
INLINE float widen_row(const global a_t* from, const size_t step, const uint depth,
                       const float zero, float* to) {
  Lanes sums = {(vector_t)(0)};
  uint k = 0;
  for (; A_LAYOUT == ALONG_K && k + VECTOR <= depth; k += VECTOR) {
    const vector_t values = READ_FLOATS(OF_A, VECTOR, from + k) - zero;
    JOIN(vstore, VECTOR)(values, 0, to + k);
    sums.whole += values;
  }
  float sum = 0;
  for (; k < depth; ++k) sum += to[k] = READ_FLOAT(OF_A, from + k * step) - zero;
  UNROLL for (uint lane = 0; lane < VECTOR; ++lane) sum += sums.lanes[lane];
  return sum;
}
