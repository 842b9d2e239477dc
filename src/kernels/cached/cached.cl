// Vectors and cache blocking, for CPUs. A work-group is one work-item, and computes a tile of up to
// TILE_M x TILE_N.
//
//   for each K0 values of k             K0 x TILE_N of B stays in L2
//     for each M0 rows                  M0 x K0 of A stays in L1
//       for each N0 columns             M0 x N0 sums stay in vector registers

#include "common/product.cl"
#if INTEGERS && defined(__clang__) && defined(__x86_64__) && defined(__AVX2__)
#include "cached/word_tile.cl"
#else
#include "cached/float_tile.cl"
#endif

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void cached(PRODUCT_PARAMETERS) {
  const Epilogue epilogue = EPILOGUE;
  const TileOrigin origin = tile_origin(args.schedule, get_group_id(0));
  multiply_tile(a + matrix_offset(args.a, origin.batch),
                b + matrix_offset(args.b, rhs_batch(args, indices, origin.batch)), epilogue, args,
                origin, min(args.schedule.tile_rows, args.m - origin.row),
                min(args.schedule.tile_columns, args.n - origin.column));
}
