// A work-group's sums reach C, or a slot, by way of local memory. That adds up its slices of K,
// coalesces the stores at any alignment, and keeps the long epilogue out of unrolled code.
//
// A pass holds PASS_ROWS rows of each work-item, for each slice. The kernel's layout file says
// which rows those are (`row_in_pass`), and how far apart they lie (PASS_PITCH).

#include "common/group.cl"

#if !defined(PASS_ROWS) || !defined(PASS_PITCH) || !defined(UNROLLS_OUTPUT)
#error needs PASS_ROWS, PASS_PITCH, UNROLLS_OUTPUT
#endif

// Fewer, where a matrix instruction has already added some work-items' sums.
#if !defined(SLICES)
#define SLICES LWS_Z
#endif

#define PASS_LINES (PASS_ROWS * LWS_Y)
#define PASS_SUMS (PASS_ROWS * LWS_Y * TILE_N)
#define SLICE_PITCH (PASS_ROWS * LWS_Y * PASS_PITCH)

// Known at compile time, the absence of a clamp costs nothing.
INLINE Output unclamped(Output out) {
  out.activation = ACTIVATION_NONE;
  return out;
}

#if UNROLLS_OUTPUT
#define QUAD_UNROLL _Pragma("unroll 8")
#else
#define QUAD_UNROLL NO_UNROLL
#endif

// A loop over every `step`-th of the columns. PoCL 3.1 miscompiles loops within it if some
// work-items take fewer turns than others, so in plain OpenCL C `own` may run past the columns.
#if USES_PTX
#define FOR_OWN_COLUMNS(own, first, step, columns) \
  NO_UNROLL for (uint own = (first); own < (columns); own += (step))
#else
#define FOR_OWN_COLUMNS(own, first, step, columns) \
  NO_UNROLL for (uint done = 0, own = (first); done < (columns); done += (step), own += (step))
#endif

INLINE sum_t sum_of_slices(const local sum_t* from) {
  sum_t sum = *from;
  UNROLL for (uint z = 1; z < SLICES; ++z) sum += from[z * SLICE_PITCH];
  return sum;
}
