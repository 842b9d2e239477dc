// What every kernel that multiplies takes and uses.
//
// A work-item keeps M0 x N0 sums, and steps through K by K0. A_LAYOUT and B_LAYOUT say how the
// operands lie (see addressing.cl), and B_IMAGE that B is read through an image.

#include "common/schedule.cl"
#include "epilogue/epilogue.cl"

#if !defined(M0) || !defined(N0) || !defined(K0) || !defined(A_LAYOUT) || !defined(B_LAYOUT) || \
    !defined(B_IMAGE) || !defined(USES_PTX)
#error needs M0, N0, K0, A_LAYOUT, B_LAYOUT, B_IMAGE, USES_PTX
#endif

#if B_IMAGE
#define B_PARAMETER read_only image2d_t
#else
#define B_PARAMETER const global b_t* restrict
#endif

#define PRODUCT_PARAMETERS                                                                    \
  const global a_t *restrict a, B_PARAMETER b, global sum_t *partials, global uint *arrivals, \
      const global int *restrict indices, EPILOGUE_PARAMETERS, const Arguments args
