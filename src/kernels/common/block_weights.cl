// Reads and dequantises block-quantised weights. All formats share one arrangement.
//
// B is panels of 16 columns, end to end; the last may be narrower. A panel is one plane for each
// field of the format, and a plane is [piece][column], so that neighbouring columns are neighbours:
//
//   | low bits of codes | high bits | scales | mins | subscales | submins | zero points |
//
// A chunk is 32 weights of a column. In a plane with B bits for each, it is B words, and a piece is
// up to four of those. The t-th four weights of a word lie at bit B·t of its bytes 0, 2, 1 and 3.
// So one shift and one mask give four 8-bit values, or a pair of 16-bit ones. In the other planes,
// a piece is one number.
//
// The host gives the format (see BlockFormat), where a period or a sign of 0 means "none". With
// COLUMN_LANES defined, each function works on a vector of that many neighbouring columns.

#include "common/operands.cl"

#if !defined(LOW_BITS) || !defined(HIGH_BITS) || !defined(CODE_ZERO) || !defined(CODE_FLIP) || \
    !defined(SCALE_BYTES) || !defined(SCALE_PERIOD) || !defined(MIN_SIGN) ||                   \
    !defined(SUB_PERIOD) || !defined(SUBSCALE_ZERO) || !defined(HAS_ZERO_POINTS) ||            \
    !defined(HAS_TABLE)
#error needs the macros of a block format
#endif

#define PANEL_COLUMNS 16u
#define CHUNK_K 32
#define CODE_BITS (LOW_BITS + HIGH_BITS)
#define HAS_SUBMINS (MIN_SIGN != 0 && SUB_PERIOD != 0)
// A group is the weights of a chunk that share all their factors.
#define GROUP_K (SCALE_PERIOD == 16 || SUB_PERIOD == 16 ? 16 : CHUNK_K)
#define GROUPS (CHUNK_K / GROUP_K)

#if defined(COLUMN_LANES)
#define LANED(name) JOIN(name, COLUMN_LANES)
#define READ_LANES(type, from) LANED(vload)(0, (const global type*)(from))
#else
#define LANED(name) name
#define READ_LANES(type, from) (*(const global type*)(from))
#endif
typedef LANED(uint) words_t;
typedef LANED(float) weights_t;

typedef struct {
  const global uchar* panel;
  uint width;    // Of the panel.
  uint seat;     // The column's place in it.
  uint depth;    // K, padded to whole chunks and blocks.
  uint padding;  // Mesa 22.3 loses the pointer of a struct that it has to pad itself.
} WeightColumn;

INLINE WeightColumn weight_column(const global uchar* matrix, const Operand operand, const uint n,
                                  const uint column) {
  const uint first = column / PANEL_COLUMNS * PANEL_COLUMNS;
  const WeightColumn found = {matrix + first * (size_t)operand.stride,
                              min(PANEL_COLUMNS, n - first), column - first,
                              (uint)operand.k_stride};
  return found;
}

// `start` is the bytes that one column has in the planes before this one.
INLINE const global uchar* piece_at(const WeightColumn column, const uint start, const uint piece,
                                    const uint bytes) {
  return column.panel + (start + piece * bytes) * column.width + column.seat * bytes;
}

// A group's factors as they are stored, so that reading them waits for nothing.
typedef struct {
  LANED(ushort) scale, min;
  words_t wide_scale;
  LANED(char) subscale;
  LANED(uchar) exponent, submin, zero_point;
} Factors;

INLINE uint entry_of(const uint period, const uint chunk, const uint group) {
  return period < CHUNK_K ? chunk * GROUPS + group : chunk / MAX(period / CHUNK_K, 1);
}

INLINE Factors read_factors(const WeightColumn column, const uint chunk, const uint group) {
  Factors factors = {0};
  const uint entry = entry_of(SCALE_PERIOD, chunk, group);
  uint start = column.depth / 8 * CODE_BITS;
  const global uchar* scale = piece_at(column, start, entry, SCALE_BYTES);
  if (SCALE_BYTES == 1) factors.exponent = READ_LANES(uchar, scale);
  if (SCALE_BYTES == 2) factors.scale = READ_LANES(ushort, scale);
  if (SCALE_BYTES == 4) factors.wide_scale = READ_LANES(uint, scale);
  start += column.depth / SCALE_PERIOD * SCALE_BYTES;
  if (MIN_SIGN != 0) {
    factors.min = READ_LANES(ushort, piece_at(column, start, entry, 2));
    start += column.depth / SCALE_PERIOD * 2;
  }
  if (HAS_ZERO_POINTS) factors.zero_point = READ_LANES(uchar, piece_at(column, start, entry, 1));
#if SUB_PERIOD != 0
  const uint subentry = entry_of(SUB_PERIOD, chunk, group);
  factors.subscale = READ_LANES(char, piece_at(column, start, subentry, 1));
  start += column.depth / SUB_PERIOD;
  if (HAS_SUBMINS) factors.submin = READ_LANES(uchar, piece_at(column, start, subentry, 1));
#endif
  return factors;
}

// A weight is scale · (code − origin) + offset.
typedef struct {
  weights_t scale;
  weights_t offset;
} Scaling;

INLINE weights_t from_half(const LANED(ushort) bits) {
  return LANED(vload_half)(0, (const half*)&bits);
}

INLINE Scaling scaling_from(const Factors factors, const int origin) {
  const words_t exponent = LANED(convert_uint)(factors.exponent);
  weights_t scale =
      SCALE_BYTES == 2 ? from_half(factors.scale) : LANED(as_float)(factors.wide_scale);
  // The two smallest powers are subnormal.
  if (SCALE_BYTES == 1)
    scale = LANED(as_float)(exponent < 2 ? (exponent + 1) << 21 : (exponent - 1) << 23);
  if (SUB_PERIOD != 0)
    scale *= LANED(convert_float)(LANED(convert_int)(factors.subscale) - SUBSCALE_ZERO);
  const weights_t zero =
      HAS_ZERO_POINTS ? LANED(convert_float)(factors.zero_point) : (weights_t)(CODE_ZERO);
  Scaling scaling = {scale, ((float)origin - zero) * scale};
  if (MIN_SIGN != 0) {
    const weights_t submin = HAS_SUBMINS ? LANED(convert_float)(factors.submin) : (weights_t)(1);
    scaling.offset += (float)MIN_SIGN * from_half(factors.min) * submin;
  }
  return scaling;
}

// For `weight_from`, which makes the float 2^CODE_BITS + code with no conversion instruction.
INLINE Scaling scaling_of(const Factors factors) {
  return scaling_from(factors, -(1 << CODE_BITS));
}

// The word, shifted so that the `bits` of its i-th weight start at bit `at`.
INLINE words_t shifted_to(const words_t word, const uint bits, const uint i, const uint at) {
  const uint from = i / 4 * bits % 8 + i / 2 % 2 * 8 + i % 2 * 16;
  return from > at ? word >> (from - at) : word << (at - from);
}

INLINE words_t field_of(const words_t word, const uint bits, const uint i, const uint at) {
  return shifted_to(word, bits, i, at) & ((1u << bits) - 1) << at;
}

// `low` and `high` are the words that hold the i-th weight of a chunk.
INLINE weights_t weight_from(const words_t low, const words_t high, const uint i,
                             const Scaling scaling) {
#if HAS_TABLE
  // The table is 16 signed bytes, in four words.
  const words_t code = field_of(low, LOW_BITS, i, 0);
  const words_t first = (code & 4) != 0 ? (words_t)(TABLE_1) : (words_t)(TABLE_0);
  const words_t second = (code & 4) != 0 ? (words_t)(TABLE_3) : (words_t)(TABLE_2);
  const words_t on_top = ((code & 8) != 0 ? second : first) << (24 - (code & 3) * 8);
  return LANED(convert_float)(LANED(as_int)(on_top) >> 24) * scaling.scale;
#else
  words_t bits = field_of(low, LOW_BITS, i, 23 - CODE_BITS);
  if (HIGH_BITS != 0) bits |= field_of(high, MAX(HIGH_BITS, 1), i, 23 - HIGH_BITS);
  const uint constant_bits = (127 + CODE_BITS) << 23 | CODE_FLIP << (23 - CODE_BITS);
  return LANED(as_float)(bits ^ constant_bits) * scaling.scale + scaling.offset;
#endif
}

typedef struct {
  words_t low[LOW_BITS];
  words_t high[MAX(HIGH_BITS, 1)];
  Factors factors[GROUPS];
} WeightChunk;

// One piece of `count` words.
INLINE void read_piece(const global uchar* from, const uint count, words_t* words) {
#if defined(COLUMN_LANES)
  words_t lines[4];
  UNROLL for (uint i = 0; i < count; ++i) lines[i] = LANED(vload)(i, (const global uint*)from);
  // Dealing out even and odd lanes, once or twice, gives each column its own lane.
  UNROLL for (uint round = 1; round < count; round *= 2) {
    UNROLL for (uint i = 0; i < count / 2; ++i) {
      words[i] = (words_t)(lines[2 * i].even, lines[2 * i + 1].even);
      words[count / 2 + i] = (words_t)(lines[2 * i].odd, lines[2 * i + 1].odd);
    }
    UNROLL for (uint i = 0; i < count; ++i) lines[i] = words[i];
  }
  if (count == 1) words[0] = lines[0];
#else
  if (count == 1) words[0] = *(const global uint*)from;
  if (count == 2) {
    const uint2 both = *(const global uint2*)from;
    words[0] = both.s0, words[1] = both.s1;
  }
  if (count != 4) return;
#if USES_PTX
  // Weights are read once, so they need not push A out of the L1 cache.
  __asm__ volatile("ld.global.nc.L1::no_allocate.L2::256B.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                   : "l"(from));
#else
  // With vstore4, Intel's compiler would keep the words in memory.
  const uint4 four = *(const global uint4*)from;
  words[0] = four.s0, words[1] = four.s1, words[2] = four.s2, words[3] = four.s3;
#endif
#endif
}

#define PIECE_WORDS MIN(LOW_BITS, 4)
#define PIECES (LOW_BITS / PIECE_WORDS)

INLINE const global uchar* low_piece(const WeightColumn column, const uint chunk,
                                     const uint piece) {
  return piece_at(column, 0, chunk * PIECES + piece, 4 * PIECE_WORDS);
}

INLINE const global uchar* high_piece(const WeightColumn column, const uint chunk) {
  return piece_at(column, column.depth / 8 * LOW_BITS, chunk, 4 * HIGH_BITS);
}

INLINE void read_chunk(const WeightColumn column, const uint index, WeightChunk* chunk) {
  UNROLL for (uint piece = 0; piece < PIECES; ++piece) {
    read_piece(low_piece(column, index, piece), PIECE_WORDS, chunk->low + piece * PIECE_WORDS);
  }
  chunk->high[0] = 0;
  if (HIGH_BITS != 0) read_piece(high_piece(column, index), HIGH_BITS, chunk->high);
  UNROLL for (uint group = 0; group < GROUPS; ++group) chunk->factors[group] =
      read_factors(column, index, group);
}

// For an i that is known at compile time.
INLINE weights_t weight_in_chunk(const WeightChunk* chunk, const uint i) {
  return weight_from(chunk->low[i * LOW_BITS / 32], chunk->high[i * HIGH_BITS / 32], i,
                     scaling_of(chunk->factors[i / GROUP_K]));
}

#if !defined(COLUMN_LANES)
// Eight weights from a multiple of 8, for kernels that share a chunk among work-items.
typedef struct {
  uint low[2];
  uint high;
  Factors factors;
} Octet;

INLINE Octet read_octet(const WeightColumn column, const uint k) {
  const uint chunk = k / CHUNK_K;
  const uint word = k % CHUNK_K * LOW_BITS / 32;
  const global uint* low =
      (const global uint*)low_piece(column, chunk, word / PIECE_WORDS) + word % PIECE_WORDS;
  const global uint* high =
      (const global uint*)high_piece(column, chunk) + k % CHUNK_K * HIGH_BITS / 32;
  const Octet octet = {{low[0], LOW_BITS == 8 ? low[1] : 0},
                       HIGH_BITS != 0 ? *high : 0,
                       read_factors(column, chunk, k % CHUNK_K / GROUP_K)};
  return octet;
}

// The i-th weight of the octet at k.
INLINE float weight_in_octet(const Octet octet, const uint k, const uint i) {
  const uint low =
      (LOW_BITS == 8 && i >= 4 ? octet.low[1] : octet.low[0]) >> (k / 8 * 2 * LOW_BITS % 8);
  return weight_from(low, octet.high >> (k / 8 * 2 * HIGH_BITS % 8), i, scaling_of(octet.factors));
}
#endif
