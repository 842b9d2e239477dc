// The sizes of a work-group of `tiled`, `gemv`, `mma` or `wgmma`. It is launched flat.

#define THREADS (LWS_X * LWS_Y * LWS_Z)
#define TILE_M (M0 * LWS_Y)
#define TILE_N (N0 * LWS_X)
#define TILE_K (K0 * LWS_Z)

// NVIDIA ignores a cap on registers for a kernel that states its work-group size.
#if CAPS_REGISTERS
#define GROUP_KERNEL kernel
#else
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))
#endif
