/* A user of the C API, version 0.1. Never edit it. */

#include <assert.h>
#include <mlgo/mlgo.h>

/* Programs that are already built have these numbers in them. */
static_assert(MLGO_INVALID_ARGUMENT == 1 && MLGO_PARSE_ERROR == 2 && MLGO_IO_ERROR == 3 &&
                  MLGO_UNSUPPORTED == 4 && MLGO_NO_DEVICE == 5 && MLGO_OPENCL_ERROR == 6 &&
                  MLGO_OUT_OF_MEMORY == 7 && MLGO_INTERNAL_ERROR == 8,
              "statuses");
static_assert(MLGO_OK == 0 && MLGO_F32 == 0 && MLGO_ROW_MAJOR == 0 && MLGO_NO_ACTIVATION == 0 &&
                  MLGO_DENSE == SIZE_MAX,
              "defaults");
static_assert(MLGO_F16 == 1 && MLGO_QASYMM8 == 2 && MLGO_COLUMN_MAJOR == 1 && MLGO_RELU == 1 &&
                  MLGO_CLAMP == 2 && MLGO_GELU == 3 && MLGO_SILU == 4,
              "kinds");
#define LIES_AT(type, field, offset) \
  static_assert(sizeof(void*) != 8 || offsetof(type, field) == (offset), #field " has moved")
LIES_AT(mlgo_options, struct_size, 0);
LIES_AT(mlgo_options, device, 8);
LIES_AT(mlgo_options, mlgo_file, 16);
LIES_AT(mlgo_options, cache_dir, 24);
LIES_AT(mlgo_options, log, 32);
LIES_AT(mlgo_options, log_data, 40);
LIES_AT(mlgo_options, never_wait, 48);
LIES_AT(mlgo_options, no_inline_ptx, 52);
LIES_AT(mlgo_problem, struct_size, 0);
LIES_AT(mlgo_problem, m, 8);
LIES_AT(mlgo_problem, n, 16);
LIES_AT(mlgo_problem, k, 24);
LIES_AT(mlgo_problem, batch, 32);
LIES_AT(mlgo_problem, dtype, 40);
LIES_AT(mlgo_problem, order, 44);
LIES_AT(mlgo_problem, activation, 48);
LIES_AT(mlgo_problem, requantize, 52);
LIES_AT(mlgo_problem, a.ld, 56);
LIES_AT(mlgo_problem, b.batch_stride, 88);
LIES_AT(mlgo_problem, c.transposed, 120);
LIES_AT(mlgo_operands, struct_size, 0);
LIES_AT(mlgo_operands, a.memory, 8);
LIES_AT(mlgo_operands, b.offset, 32);
LIES_AT(mlgo_operands, c, 40);
LIES_AT(mlgo_operands, bias, 56);
LIES_AT(mlgo_operands, alpha, 72);
LIES_AT(mlgo_operands, beta, 76);
LIES_AT(mlgo_operands, clamp_min, 80);
LIES_AT(mlgo_operands, clamp_max, 84);
LIES_AT(mlgo_operands, packed_b, 88);
LIES_AT(mlgo_operands, workspace, 96);
LIES_AT(mlgo_operands, quantization, 104);
LIES_AT(mlgo_quantization, a_zero, 0);
LIES_AT(mlgo_quantization, b_zero, 4);
LIES_AT(mlgo_quantization, c_zero, 8);
LIES_AT(mlgo_quantization, multiplier, 12);
LIES_AT(mlgo_quantization, shift, 16);
LIES_AT(mlgo_quantization, multipliers, 24);
LIES_AT(mlgo_quantization, shifts, 40);

static cl_mem upload(const mlgo_runtime* runtime, float* values, size_t count) {
  return clCreateBuffer(mlgo_runtime_context(runtime), CL_MEM_COPY_HOST_PTR, count * sizeof(float),
                        values, NULL);
}

static int holds(cl_command_queue queue, cl_mem c, float first, float last) {
  float got[4] = {0};
  clEnqueueReadBuffer(queue, c, CL_TRUE, 0, sizeof got, got, 0, NULL, NULL);
  return got[0] == first && got[3] == last;
}

int main(void) {
  mlgo_options options = mlgo_make_options();
  options.device = "cpu";
  options.mlgo_file = "plain_0_1.mlgo";
  options.cache_dir = "";
  mlgo_runtime* runtime = NULL;
  assert(mlgo_runtime_create(NULL, NULL, &options, &runtime) == MLGO_OK);
  assert(mlgo_runtime_load(runtime, "missing.mlgo") == MLGO_IO_ERROR);
  assert(strstr(mlgo_last_error(), "missing.mlgo") != NULL && mlgo_version()[0] != '\0');

  cl_command_queue queue = mlgo_runtime_queue(runtime);
  cl_mem a = upload(runtime, (float[]){1, 2, 3, 4, 5, 6}, 6);
  cl_mem b = upload(runtime, (float[]){1, 0, 0, 1, 1, -1}, 6);
  cl_mem c = upload(runtime, (float[]){0, 0, 0, 0}, 4);
  mlgo_problem problem = mlgo_make_problem(2, 2, 3);
  mlgo_operands operands = mlgo_make_operands(a, b, c);
  assert(mlgo_runtime_precompile(runtime, &problem) == MLGO_OK);
  assert(mlgo_gemm(runtime, queue, &problem, &operands, 0, NULL, NULL) == MLGO_OK);
  assert(holds(queue, c, 4, -1));

  mlgo_packed_rhs* packed = NULL;
  mlgo_plan* plan = NULL;
  problem.activation = MLGO_RELU;
  assert(mlgo_pack(runtime, queue, &problem, operands.b, 0, NULL, NULL, &packed) == MLGO_OK);
  assert(mlgo_plan_create(runtime, &problem, packed, &plan) == MLGO_OK);
  assert(mlgo_plan_workspace_bytes(plan) == 0);
  operands.packed_b = packed;
  operands.alpha = 2;
  operands.beta = 1;
  assert(mlgo_plan_run(plan, queue, &operands, 0, NULL, NULL) == MLGO_OK);
  assert(holds(queue, c, 12, 0));
  assert(strstr(mlgo_plan_explanation(plan), "M=2,N=2,K=3") != NULL);

  mlgo_plan_release(plan);
  mlgo_packed_rhs_release(packed);
  clReleaseMemObject(a);
  clReleaseMemObject(b);
  clReleaseMemObject(c);
  mlgo_runtime_release(runtime);
  return 0;
}
