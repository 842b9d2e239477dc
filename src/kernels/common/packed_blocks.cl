// Moves a block of `width` values of x by K0 values of k between memory and registers, where it is
// held as [k][x].
//
// Packed, `group` blocks share a row, one step of K0 after another. A block is stored as runs along
// x or along k; interleaving takes one run from each block of the row in turn.
//
//   not interleaved   | block 0: run 0, run 1 | block 1: run 0, run 1 | next step ...
//   interleaved       | run 0: block 0, block 1 | run 1: block 0, block 1 | next step ...

#include "common/operands.cl"

#if !defined(K0)
#error needs K0
#endif

typedef struct {
  int side;
  uint width;
  bool runs_along_k;
  bool interleaved;
} Packing;

INLINE uint run_length(const Packing packing) { return packing.runs_along_k ? K0 : packing.width; }
INLINE uint run_count(const Packing packing) { return packing.runs_along_k ? packing.width : K0; }

// Where a run starts in its packed row.
INLINE size_t run_column(const Packing packing, const uint group, const uint block, const uint step,
                         const uint run) {
  const size_t seat = block % group;
  const size_t in_step =
      packing.interleaved ? run * (size_t)group + seat : seat * run_count(packing) + run;
  return step * (size_t)group * (packing.width * K0) + in_step * run_length(packing);
}

// A run's first register, and the distance between its registers.
INLINE uint run_start(const Packing packing, const uint run) {
  return packing.runs_along_k ? run : run * packing.width;
}
INLINE uint run_spacing(const Packing packing) { return packing.runs_along_k ? packing.width : 1; }

INLINE void read_run(const int side, elements_t from, const uint length, const bool aligned,
                     sum_t* to, const uint spacing) {
  UNROLL for (uint i = 0; i + 4 <= length; i += 4) {
    scatter_quad(read_whole_quad(side, advanced(side, from, i), aligned), to + i * spacing,
                 spacing);
  }
  UNROLL for (uint i = length / 4 * 4; i < length; ++i) to[i * spacing] =
      read_one(side, advanced(side, from, i));
}

INLINE void read_packed_block(elements_t matrix, const Operand operand, const Packing packing,
                              const uint block, const uint step, sum_t* values) {
  matrix = advanced(packing.side, matrix, block / operand.group * (size_t)operand.stride);
  UNROLL for (uint run = 0; run < run_count(packing); ++run) {
    read_run(packing.side,
             advanced(packing.side, matrix, run_column(packing, operand.group, block, step, run)),
             run_length(packing), run_length(packing) % 4 == 0, values + run_start(packing, run),
             run_spacing(packing));
  }
}

// A block that lies wholly inside an unpacked matrix.
INLINE void read_inner_block(const int side, const int layout, elements_t matrix,
                             const Operand operand, const uint width, const uint x, const uint k,
                             const bool aligned, sum_t* values) {
  const Packing runs = {side, width, layout == ALONG_K, false};
  const size_t step = k_stride(layout, 1, operand);
  matrix = advanced(side, matrix, x_offset(layout, 1, operand, x) + k * step);
  UNROLL for (uint run = 0; run < run_count(runs); ++run) {
    read_run(side,
             advanced(side, matrix, run * (layout == ALONG_K ? (size_t)operand.stride : step)),
             run_length(runs), aligned && run_length(runs) % 4 == 0, values + run_start(runs, run),
             run_spacing(runs));
  }
}

// One k of a block that may overhang an unpacked matrix. It reads as zero there.
INLINE void read_edge_line(const int side, const int layout, elements_t matrix,
                           const Operand operand, const uint width, const uint x, const uint extent,
                           const uint k, sum_t* values) {
  matrix = advanced(side, matrix, k * k_stride(layout, 1, operand));
  UNROLL for (uint i = 0; i < width; ++i) {
    values[i] = x + i < extent
                    ? read_one(side, advanced(side, matrix, x_offset(layout, 1, operand, x + i)))
                    : 0;
  }
}
