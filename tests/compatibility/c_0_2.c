/* A user of what version 0.2 added to the C API. Never edit it. */

#include <assert.h>
#include <mlgo/mlgo.h>

/* Programs that are already built have these numbers in them. */
static_assert(MLGO_BF16 == 3 && MLGO_QASYMM8_SIGNED == 4 && MLGO_GELU_TANH == 5 &&
                  MLGO_PRECISION_DEFAULT == 0 && MLGO_PRECISION_FULL == 1 &&
                  MLGO_PRECISION_REDUCED == 2 && MLGO_ROUNDING_GEMMLOWP == 0 &&
                  MLGO_ROUNDING_ONNX == 1 && MLGO_PACKED_ALIGNMENT == 16,
              "kinds");
static_assert(MLGO_ELEMENT_DEFAULT == 0 && MLGO_ELEMENT_F32 == 16 && MLGO_ELEMENT_F16 == 17 &&
                  MLGO_ELEMENT_QASYMM8 == 18 && MLGO_ELEMENT_INT32 == 19 &&
                  MLGO_ELEMENT_BF16 == 20 && MLGO_ELEMENT_QASYMM8_SIGNED == 21 &&
                  MLGO_ELEMENT_Q4_0 == 22 && MLGO_ELEMENT_Q4_1 == 23 && MLGO_ELEMENT_Q5_0 == 24 &&
                  MLGO_ELEMENT_Q5_1 == 25 && MLGO_ELEMENT_Q8_0 == 26 && MLGO_ELEMENT_Q2_K == 27 &&
                  MLGO_ELEMENT_Q3_K == 28 && MLGO_ELEMENT_Q4_K == 29 && MLGO_ELEMENT_Q5_K == 30 &&
                  MLGO_ELEMENT_Q6_K == 31 && MLGO_ELEMENT_IQ4_NL == 32 &&
                  MLGO_ELEMENT_IQ4_XS == 33 && MLGO_ELEMENT_MXFP4 == 34 &&
                  MLGO_ELEMENT_NBITS4 == 35 && MLGO_ELEMENT_NBITS8 == 36,
              "elements");
#define LIES_AT(type, field, offset) \
  static_assert(sizeof(void*) != 8 || offsetof(type, field) == (offset), #field " has moved")
LIES_AT(mlgo_problem, b_type, 128);
LIES_AT(mlgo_problem, c_type, 132);
LIES_AT(mlgo_problem, precision, 136);
LIES_AT(mlgo_problem, outer_batch, 144);
LIES_AT(mlgo_problem, a_outer_stride, 152);
LIES_AT(mlgo_problem, b_outer_stride, 160);
LIES_AT(mlgo_problem, c_outer_stride, 168);
LIES_AT(mlgo_problem, stack, 176);
LIES_AT(mlgo_problem, index_stride, 184);
LIES_AT(mlgo_operands, rounding, 160);
LIES_AT(mlgo_operands, b_zeros, 168);
LIES_AT(mlgo_operands, gated, 184);
LIES_AT(mlgo_operands, residual, 200);
LIES_AT(mlgo_operands, indices, 216);
LIES_AT(mlgo_block_weights, struct_size, 0);
LIES_AT(mlgo_block_weights, type, 8);
LIES_AT(mlgo_block_weights, n, 16);
LIES_AT(mlgo_block_weights, k, 24);
LIES_AT(mlgo_block_weights, batch, 32);
LIES_AT(mlgo_block_weights, group_size, 40);
LIES_AT(mlgo_block_weights, scale_type, 48);
LIES_AT(mlgo_block_weights, has_zero_points, 52);

static cl_mem upload(const mlgo_runtime* runtime, void* values, size_t bytes) {
  return clCreateBuffer(mlgo_runtime_context(runtime), CL_MEM_COPY_HOST_PTR, bytes, values, NULL);
}

int main(void) {
  mlgo_options options = mlgo_make_options();
  options.device = "cpu";
  options.mlgo_file = "types_0_2.mlgo";
  mlgo_runtime* runtime = NULL;
  assert(mlgo_runtime_create(NULL, NULL, &options, &runtime) == MLGO_OK);
  cl_command_queue queue = mlgo_runtime_queue(runtime);

  /* Two rows of one block, with a scale of 1. They start with 3 and with −5. */
  const cl_char rows[2][34] = {{0x00, 0x3c, 3}, {0x00, 0x3c, -5}};
  const mlgo_block_weights weights = mlgo_make_block_weights(MLGO_ELEMENT_Q8_0, 2, 32);
  size_t stored = 0, needed = 0;
  assert(mlgo_stored_bytes(&weights, &stored) == MLGO_OK && stored == sizeof rows);
  assert(mlgo_packed_bytes(&weights, &needed) == MLGO_OK);
  const mlgo_buffer place = {
      clCreateBuffer(mlgo_runtime_context(runtime), 0, MLGO_PACKED_ALIGNMENT + needed, NULL, NULL),
      MLGO_PACKED_ALIGNMENT};
  mlgo_packed_rhs* packed = NULL;
  assert(mlgo_pack_blocks(runtime, queue, &weights, rows, stored, &place, &packed) == MLGO_OK);
  mlgo_packed_rhs_release(packed);
  assert(mlgo_packed_blocks_at(runtime, &weights, place, &packed) == MLGO_OK);

  float input[32] = {2}, result[2] = {100, 200};
  cl_mem a = upload(runtime, input, sizeof input);
  cl_mem c = upload(runtime, result, sizeof result);
  mlgo_problem problem = mlgo_make_problem(1, 2, 32);
  problem.precision = MLGO_PRECISION_FULL;
  mlgo_operands operands = mlgo_make_operands(a, NULL, c);
  operands.packed_b = packed;
  operands.residual = operands.c;
  assert(mlgo_gemm(runtime, queue, &problem, &operands, 0, NULL, NULL) == MLGO_OK);
  clEnqueueReadBuffer(queue, c, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL);
  assert(result[0] == 106 && result[1] == 190);

  cl_char back[sizeof rows];
  assert(mlgo_unpack_blocks(runtime, queue, packed, back, sizeof back) == MLGO_OK);
  assert(memcmp(back, rows, sizeof rows) == 0);

  char saved[1024];
  size_t bytes = 0;
  assert(mlgo_saved_bytes(packed, &bytes) == MLGO_OK && bytes <= sizeof saved);
  assert(mlgo_save_packed(runtime, queue, packed, saved, bytes) == MLGO_OK);
  mlgo_packed_rhs_release(packed);
  assert(mlgo_load_packed(runtime, queue, saved, bytes, &packed) == MLGO_OK);
  assert(mlgo_unpack_blocks(runtime, queue, packed, back, sizeof back) == MLGO_OK);
  assert(memcmp(back, rows, sizeof rows) == 0);
  assert(mlgo_runtime_precompile_shapes(runtime, "recorded_0_2.csv") == MLGO_OK);

  mlgo_packed_rhs_release(packed);
  clReleaseMemObject(a);
  clReleaseMemObject(c);
  clReleaseMemObject(place.memory);
  mlgo_runtime_release(runtime);
  return 0;
}
