// A step of bytes, in words of four along K (see step.cl).

#include "common/packed_blocks.cl"
#include "common/word_products.cl"

#define STEP_LINES (K0 / 4)
typedef uint value_t;
typedef struct {
  uint all[SUMS];
} Sums;

// Bytes that lie along K are words already, and are never widened.
INLINE void read_words(const int layout, elements_t matrix, const Operand operand,
                       const Packing packing, const uint block, const uint extent, const uint step,
                       uint* words) {
  UNROLL for (uint x = 0; x < packing.width; ++x) {
    const size_t start =
        layout == ARM_BLOCKS
            ? block / operand.group * (size_t)operand.stride +
                  run_column(packing, operand.group, block, step, x)
            : min(block * packing.width + x, extent - 1) * (size_t)operand.stride + step * K0;
    const global uchar* from = (const global uchar*)matrix + start;
    UNROLL for (uint line = 0; line < STEP_LINES; ++line) {
      words[line * packing.width + x] = layout == ARM_BLOCKS || operand.aligned
                                            ? ((const global uint*)from)[line]
                                            : as_uint(vload4(line, from));
    }
  }
}

INLINE void to_values(const uint* read, const uint width, uint* words) {
  UNROLL for (uint i = 0; i < STEP_LINES * width; ++i) {
    const uint* from = read + i / width * 4 * width + i % width;
    words[i] =
        as_uint(convert_uchar4((uint4)(from[0], from[width], from[2 * width], from[3 * width])));
  }
}

INLINE void add_step(const uint* a, const uint* b, Sums* sums) {
  UNROLL for (uint line = 0; line < STEP_LINES; ++line) {
    add_word_products(a + line * M0, b + line * N0, sums->all);
  }
}

INLINE void end_steps(const uint done, const bool last, Sums* sums) {}
