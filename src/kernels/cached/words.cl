// x86's integer instructions. Each 32-bit lane is a word of WORD_K values along K, and one
// instruction adds the dot product of two words to a sum.
//
//   with VNNI   | a0 | a1 | a2 | a3 |   bytes: unsigned in A, and signed in B
//   without     |   a0    |   a1    |   16-bit values, all unsigned
//
// Bytes of the other sign have their top bit flipped. That moves them by 128, as it does their zero
// point.

#include "cached/vector_input.cl"

#if !defined(HOST_HAS_VNNI)
#error needs HOST_HAS_VNNI
#endif

// Drivers that are built for many CPUs do not compile for VNNI, so the host looks for it.
#if HOST_HAS_VNNI && defined(__AVX512VL__)
#define WORD_K 4
#define ONE_EACH 0x01010101u
#define value_t uchar
#else
#define WORD_K 2
#define ONE_EACH 0x00010001u
#define value_t ushort
#endif

#define A_MOVE (OF_A(IS_SIGNED) ? 128 : 0)
#define B_MOVE ((OF_B(IS_SIGNED) ? 128 : 0) - (WORD_K == 4 ? 128 : 0))
#define FLIP_OF(move) ((move) != 0 ? 0x80u : 0u)

typedef JOIN(uint, VECTOR) words_t;
typedef union {
  words_t whole;
  uint words[VECTOR];
  value_t values[VECTOR * WORD_K];
} Words;

#if VECTOR == 16 && !defined(__AVX512BW__)
#define HAS_HALF_REGISTERS 1
typedef uint8 register_t;
#else
#define HAS_HALF_REGISTERS 0
typedef words_t register_t;
#endif

INLINE register_t with_register_dots(register_t sums, const register_t a, const register_t b) {
#if WORD_K == 4
  __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
  return sums;
#else
  register_t dots;
  __asm__("vpmaddwd %2, %1, %0" : "=v"(dots) : "v"(a), "v"(b));
  return sums + dots;
#endif
}

INLINE words_t with_dots(const words_t sums, const words_t a, const words_t b) {
#if HAS_HALF_REGISTERS
  return (words_t)(with_register_dots(sums.lo, a.lo, b.lo),
                   with_register_dots(sums.hi, a.hi, b.hi));
#else
  return with_register_dots(sums, a, b);
#endif
}

// VECTOR words from values that follow one another.
INLINE words_t read_words(const global uchar* from, const uint flip) {
  typedef uchar bytes_t __attribute__((ext_vector_type(VECTOR * WORD_K), aligned(1)));
  typedef value_t values_t __attribute__((ext_vector_type(VECTOR * WORD_K)));
  const values_t values = __builtin_convertvector(*(const global bytes_t*)from, values_t);
  return __builtin_astype(values, words_t) ^ flip * ONE_EACH;
}

// The words of VECTOR neighbouring columns, whose values of k lie `step` apart. Only the first
// `count` of those exist.
INLINE words_t interleaved_words(const global uchar* from, const size_t step, const uint count,
                                 const uint flip) {
  words_t words = 0;
  uint flips = 0;
  UNROLL for (uint i = 0; i < WORD_K; ++i) {
    if (i >= count) break;
    words |= JOIN(convert_uint, VECTOR)(JOIN(vload, VECTOR)(0, from + i * step)) << 32 / WORD_K * i;
    flips |= flip << 32 / WORD_K * i;
  }
  return words ^ flips;
}

INLINE uint sum_of_lanes(const words_t words) {
  const Words lanes = {words};
  uint sum = 0;
  UNROLL for (uint lane = 0; lane < VECTOR; ++lane) sum += lanes.words[lane];
  return sum;
}
