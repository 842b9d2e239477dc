/* C = A·B through the C API.
 *
 *   cc examples/sgemm.c $(pkg-config --cflags --libs mlgo) -o sgemm */

#include <stdio.h>

#include <mlgo/mlgo.h>

int main(void) {
  float a[2][3] = {{1, 2, 3}, {4, 5, 6}};
  float b[3][2] = {{1, 0}, {0, 1}, {2, -3}};
  float c[2][2];

  /* Pass your own context and device in place of the first two. */
  mlgo_runtime* runtime;
  if (mlgo_runtime_create(NULL, NULL, NULL, &runtime) != MLGO_OK) {
    fprintf(stderr, "%s\n", mlgo_last_error());
    return 1;
  }
  cl_context context = mlgo_runtime_context(runtime);
  cl_command_queue queue = mlgo_runtime_queue(runtime);
  cl_mem a_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a, a, NULL);
  cl_mem b_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof b, b, NULL);
  cl_mem c_buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof c, NULL, NULL);

  const mlgo_problem problem = mlgo_make_problem(2, 2, 3);
  const mlgo_operands operands = mlgo_make_operands(a_buffer, b_buffer, c_buffer);
  const mlgo_status status = mlgo_gemm(runtime, queue, &problem, &operands, 0, NULL, NULL);
  if (status == MLGO_OK) {
    clEnqueueReadBuffer(queue, c_buffer, CL_TRUE, 0, sizeof c, c, 0, NULL, NULL);
    printf("%g %g\n%g %g\n", c[0][0], c[0][1], c[1][0], c[1][1]);
  } else {
    fprintf(stderr, "%s\n", mlgo_last_error());
  }

  clReleaseMemObject(a_buffer);
  clReleaseMemObject(b_buffer);
  clReleaseMemObject(c_buffer);
  mlgo_runtime_release(runtime);
  return status == MLGO_OK ? 0 : 1;
}
