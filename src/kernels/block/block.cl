// Register blocks, with no local memory and no barriers: the kernel that the .mlgo format
// describes.
//
//          N0                A work-item keeps M0 x N0 sums and steps through K by K0. Each
//        +----+              operand is read where it lies or from packed blocks (see
//     M0 |    |              packed_blocks.cl). A packed B may be an image, whose offsets and
//        +----+              strides count its rows.

#include "block/step.cl"
#include "block/write_block.cl"

kernel void block(PRODUCT_PARAMETERS) {
  const Epilogue epilogue = EPILOGUE;
  // Work-groups are numbered along dimension 0 alone, since drivers limit the others.
  const TileOrigin origin = tile_origin(args.schedule, get_group_id(0));
  const uint block_m = origin.row / M0 + get_local_id(1);
  const uint block_n = origin.column / N0 + get_local_id(0);
  const uint row = block_m * M0;
  const uint column = block_n * N0;
  if (row >= args.m || column >= args.n) return;

  const size_t a_matrix = matrix_offset(args.a, origin.batch);
  const size_t b_matrix = matrix_offset(args.b, rhs_batch(args, indices, origin.batch));
  const uint steps = CEIL_DIV(args.k, K0);
  Sums sums = {{0}};
  // The loop for whole blocks is apart, so that the edges' addresses take none of its registers.
  const uint inner_steps =
      is_whole(A_LAYOUT, row, M0, args.m) && is_whole(B_LAYOUT, column, N0, args.n) ? args.k / K0
                                                                                    : 0;
  uint step = 0;
  NO_UNROLL for (; step < inner_steps; ++step) {
    multiply_step(a, a_matrix, b, b_matrix, args, block_m, block_n, step, true, &sums);
  }
  NO_UNROLL for (; step < steps; ++step) {
    multiply_step(a, a_matrix, b, b_matrix, args, block_m, block_n, step, false, &sums);
  }
  write_block(sums.all, epilogue, args, origin.batch, row, column);
}
