// The sizes of a work-group that shares local memory. It is launched flat, and has LWS_X work-items
// along N, LWS_Y along M and LWS_Z along K. The host expects it to use at most LOCAL_BYTES.

#include "common/product.cl"

#if !defined(LWS_X) || !defined(LWS_Y) || !defined(LWS_Z) || !defined(LOCAL_BYTES) || \
    !defined(STATES_GROUP_SIZE)
#error needs LWS_X, LWS_Y, LWS_Z, LOCAL_BYTES, STATES_GROUP_SIZE
#endif

#define THREADS (LWS_X * LWS_Y * LWS_Z)
#define TILE_M (M0 * LWS_Y)
#define TILE_N (N0 * LWS_X)
#define TILE_K (K0 * LWS_Z)

// One work-item has none to wait for, and PoCL 7.1 miscompiles its loops with barriers.
#if THREADS == 1
#undef barrier
#define barrier(flags) ((void)0)
#endif

#define ASSERT_FITS(memory) \
  STATIC_ASSERT(more_local_memory_than_expected, sizeof(memory) <= LOCAL_BYTES)

#if STATES_GROUP_SIZE
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))
#else
#define GROUP_KERNEL kernel
#endif
