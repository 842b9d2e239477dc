// Register blocks whose sub-group shares A through registers, with no local memory.
//
//              K0   K0        K0
//            +----+----+----+----+        The lanes of a sub-group have the same M0 rows, and N0
//     A  M0  | 0  | 1  | .. | 7  |        columns each. Each of the first SHARERS lanes reads one
//            +----+----+----+----+        step of A, so together they read whole cache lines. Then
//              read by this lane          all take the steps in turn from the lane that holds them.

#include "block/step.cl"
#include "block/write_block.cl"

#if !defined(SUB_GROUP)
#error needs SUB_GROUP, which is 0 if the driver chooses the size
#endif

#if defined(cl_khr_subgroups) && !defined(cl_intel_subgroups)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

#define SHARERS 8u
#define A_WORDS CEIL_DIV(STEP_LINES* M0 * sizeof(value_t), 4)

// Every driver can pass words from lane to lane.
typedef union {
  uint words[A_WORDS];
  value_t values[STEP_LINES * M0];
} SharedStep;

// Adds the step that `lane` has read, which is that many after `first`.
INLINE void add_shared_step(const SharedStep* own, const uint lane, B_PARAMETER b,
                            const size_t b_matrix, const Arguments args, const uint block_n,
                            const uint first, Sums* sums) {
  SharedStep taken;
  UNROLL for (uint i = 0; i < A_WORDS; ++i) taken.words[i] =
      sub_group_broadcast(own->words[i], lane);
  value_t b_values[STEP_LINES * N0];
  read_b_step(b, b_matrix, args, block_n, first + lane, true, b_values);
  add_step(taken.values, b_values, sums);
  end_steps(lane + 1, lane + 1 == SHARERS, sums);
}

// With a size of its choosing, each sub-group is one row of the work-group. Otherwise the
// work-group is a single row, so any sub-group of it has the same rows of C.
#if SUB_GROUP != 0
#define SUB_GROUP_KERNEL kernel __attribute__((intel_reqd_sub_group_size(SUB_GROUP)))
#define OWN_X get_sub_group_local_id()
#define OWN_Y get_sub_group_id()
#define LANES SUB_GROUP
#else
#define SUB_GROUP_KERNEL kernel
#define OWN_X get_local_id(0)
#define OWN_Y 0
#define LANES get_sub_group_size()
#endif

SUB_GROUP_KERNEL void shuffle_blocks(PRODUCT_PARAMETERS) {
  const Epilogue epilogue = EPILOGUE;
  const TileOrigin origin = tile_origin(args.schedule, get_group_id(0));
  const uint row = origin.row + OWN_Y * M0;
  const uint column = origin.column + OWN_X * N0;
  // Every lane takes part in the sharing, so one beyond the matrix repeats its last block.
  const uint block_m = min(row, args.m - 1) / M0;
  const uint block_n = min(column, args.n - 1) / N0;
  const size_t a_matrix = matrix_offset(args.a, origin.batch);
  const size_t b_matrix = matrix_offset(args.b, rhs_batch(args, indices, origin.batch));
  // The same for every lane, since they share each step.
  const bool is_inner =
      is_whole(A_LAYOUT, block_m * M0, M0, args.m) &&
      (args.n % N0 == 0 || is_whole(B_LAYOUT, origin.column, args.schedule.tile_columns, args.n));
  const uint inner_steps = is_inner && LANES >= SHARERS ? args.k / (K0 * SHARERS) * SHARERS : 0;
  Sums sums = {{0}};
  uint step = 0;
  NO_UNROLL for (; step < inner_steps; step += SHARERS) {
    SharedStep own = {{0}};
    read_a_step(a, a_matrix, args, block_m, step + get_sub_group_local_id() % SHARERS, true,
                own.values);
#define ADD_FROM(lane) add_shared_step(&own, lane, b, b_matrix, args, block_n, step, &sums)
    // A lane that is known at compile time costs no instruction on Intel's GPUs. But unrolled,
    // larger steps would take minutes to build.
#if M0 * N0 * STEP_LINES <= 128 && !B_IN_BLOCKS
    EIGHT_TIMES(ADD_FROM);
#else
    NO_UNROLL for (uint lane = 0; lane < SHARERS; ++lane) ADD_FROM(lane);
#endif
  }
  // What is left, each lane reads for itself.
  NO_UNROLL for (; step < CEIL_DIV(args.k, K0); ++step) {
    multiply_step(a, a_matrix, b, b_matrix, args, block_m, block_n, step, false, &sums);
  }
  if (row < args.m && column < args.n)
    write_block(sums.all, epilogue, args, origin.batch, row, column);
}
