/* The C API: C = activation(alpha·A·B + beta·C + bias) on the caller's OpenCL objects.
 *
 * Every function is thread-safe. Start each struct from its mlgo_make_… function, which records
 * the size that the caller was compiled with. Later releases only append fields whose zero keeps
 * the old meaning, so a program keeps working without being built again. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "mlgo/export.hpp"
#include "mlgo/opencl.hpp"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t mlgo_status;
enum {
  MLGO_OK = 0,
  MLGO_INVALID_ARGUMENT = 1, /* A size, stride, buffer or option that cannot be right. */
  MLGO_PARSE_ERROR = 2,      /* Text that does not follow its format. */
  MLGO_IO_ERROR = 3,         /* A file that cannot be read or written. */
  MLGO_UNSUPPORTED = 4,      /* A sound request that this device or version cannot serve. */
  MLGO_NO_DEVICE = 5,        /* No OpenCL platform, or no device that matches. */
  MLGO_OPENCL_ERROR = 6,     /* An OpenCL call or a kernel build failed. */
  MLGO_OUT_OF_MEMORY = 7,    /* On the host. */
  MLGO_INTERNAL_ERROR = 8
};

typedef int32_t mlgo_data_type;
enum { MLGO_F32 = 0, MLGO_F16 = 1, MLGO_QASYMM8 = 2 };

typedef int32_t mlgo_order;
enum { MLGO_ROW_MAJOR = 0, MLGO_COLUMN_MAJOR = 1 };

typedef int32_t mlgo_activation;
enum { MLGO_NO_ACTIVATION = 0, MLGO_RELU = 1, MLGO_CLAMP = 2, MLGO_GELU = 3, MLGO_SILU = 4 };

/* As a stride: rows, or matrices, follow one another with no gap. */
#define MLGO_DENSE SIZE_MAX

typedef struct mlgo_runtime mlgo_runtime;
typedef struct mlgo_plan mlgo_plan;
typedef struct mlgo_packed_rhs mlgo_packed_rhs;

typedef struct mlgo_options {
  size_t struct_size;
  const char* device;    /* "gpu", "cpu", an index or part of a name. NULL means MLGO_DEVICE. */
  const char* mlgo_file; /* Asked before the shipped trees. NULL means MLGO_FILE. */
  const char* cache_dir; /* NULL means MLGO_CACHE_DIR, else the XDG folder. "" means no cache. */
  /* Receives warnings and MLGO_LOG lines, on any thread. NULL means standard error. */
  void (*log)(const char* message, void* log_data);
  void* log_data;
  int32_t never_wait;    /* Run a slower kernel that is ready while the chosen one builds. */
  int32_t no_inline_ptx; /* Keep to plain OpenCL C on NVIDIA too. */
} mlgo_options;

/* How a matrix lies in its buffer. Strides count elements. */
typedef struct mlgo_layout {
  size_t ld;
  size_t batch_stride; /* 0 shares one A or B across the batch. */
  int32_t transposed;  /* The buffer holds the transpose. */
} mlgo_layout;

/* What a plan fixes. A is m × k, B is k × n and C is m × n, `batch` times over.
 * With F32 and F16, they and the bias hold that type. With QASYMM8, A and B hold uint8 and the
 * bias int32; alpha must be 1 and beta 0, and the activation at most a clamp. */
typedef struct mlgo_problem {
  size_t struct_size;
  size_t m, n, k, batch;
  mlgo_data_type dtype;
  mlgo_order order;
  mlgo_activation activation;
  int32_t requantize; /* QASYMM8: C holds uint8 rather than int32. */
  mlgo_layout a, b, c;
} mlgo_problem;

/* A place in one of the caller's buffers. The offset counts elements. */
typedef struct mlgo_buffer {
  cl_mem memory;
  size_t offset;
} mlgo_buffer;

/* For QASYMM8: sum = Σ(a − a_zero)(b − b_zero) + bias. Zero points lie from 0 to 255.
 * Requantising gives c_zero + sum · multiplier / 2^(31 + shift), saturated to a byte. */
typedef struct mlgo_quantization {
  int32_t a_zero, b_zero, c_zero;
  int32_t multiplier;
  int32_t shift;                   /* From −30 to 31. */
  mlgo_buffer multipliers, shifts; /* Optional, together: an int32 for each column of C. */
} mlgo_quantization;

/* What may change from one run of a plan to the next. */
typedef struct mlgo_operands {
  size_t struct_size;
  mlgo_buffer a, b, c;
  mlgo_buffer bias; /* Optional: n values, one for each column of C. */
  float alpha;
  float beta; /* At 0, C is not read. */
  float clamp_min, clamp_max;
  const mlgo_packed_rhs* packed_b; /* Optional: stands in for b. */
  cl_mem workspace;                /* Optional: at least mlgo_plan_workspace_bytes(). */
  mlgo_quantization quantization;
} mlgo_operands;

static inline mlgo_options mlgo_make_options(void) {
  mlgo_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

/* One product of dense row-major F32 matrices. */
static inline mlgo_problem mlgo_make_problem(size_t m, size_t n, size_t k) {
  mlgo_problem problem;
  memset(&problem, 0, sizeof problem);
  problem.struct_size = sizeof problem;
  problem.m = m;
  problem.n = n;
  problem.k = k;
  problem.batch = 1;
  problem.a.ld = problem.b.ld = problem.c.ld = MLGO_DENSE;
  problem.a.batch_stride = problem.b.batch_stride = problem.c.batch_stride = MLGO_DENSE;
  return problem;
}

/* C = A·B. */
static inline mlgo_operands mlgo_make_operands(cl_mem a, cl_mem b, cl_mem c) {
  mlgo_operands operands;
  memset(&operands, 0, sizeof operands);
  operands.struct_size = sizeof operands;
  operands.a.memory = a;
  operands.b.memory = b;
  operands.c.memory = c;
  operands.alpha = 1;
  operands.clamp_min = -INFINITY;
  operands.clamp_max = INFINITY;
  operands.quantization.multiplier = 1 << 30; /* With this shift, a scale of 1. */
  operands.quantization.shift = -1;
  return operands;
}

MLGO_API const char* mlgo_version(void);

/* The cause and the place of this thread's latest failure. Valid until its next one. */
MLGO_API const char* mlgo_last_error(void);

/* A function that makes an object sets it to NULL on failure. Releasing NULL does nothing. */

/* Works in `context`, which it retains. With NULL for both `context` and `device`, it makes a
 * context of its own. `options` may be NULL. */
MLGO_API mlgo_status mlgo_runtime_create(cl_context context, cl_device_id device,
                                         const mlgo_options* options, mlgo_runtime** runtime);
MLGO_API void mlgo_runtime_release(mlgo_runtime* runtime);

/* These belong to the runtime. The queue is in-order, for callers that have none of their own. */
MLGO_API cl_context mlgo_runtime_context(const mlgo_runtime* runtime);
MLGO_API cl_command_queue mlgo_runtime_queue(const mlgo_runtime* runtime);

/* Replaces the user's trees. If it fails, the trees that were in use stay in use. */
MLGO_API mlgo_status mlgo_runtime_load(mlgo_runtime* runtime, const char* mlgo_file);

/* Builds every kernel that the trees can choose for problems like this one. */
MLGO_API mlgo_status mlgo_runtime_precompile(const mlgo_runtime* runtime, const mlgo_problem* like);

/* Enqueues a product and returns without waiting. The last three are as in any OpenCL enqueue. */
MLGO_API mlgo_status mlgo_gemm(const mlgo_runtime* runtime, cl_command_queue queue,
                               const mlgo_problem* problem, const mlgo_operands* operands,
                               cl_uint wait_count, const cl_event* wait, cl_event* done);

/* Packs the B of `problem` once, for every m. The result owns its memory. */
MLGO_API mlgo_status mlgo_pack(const mlgo_runtime* runtime, cl_command_queue queue,
                               const mlgo_problem* problem, mlgo_buffer b, cl_uint wait_count,
                               const cl_event* wait, cl_event* done, mlgo_packed_rhs** packed);
MLGO_API void mlgo_packed_rhs_release(mlgo_packed_rhs* packed);

/* Chooses and builds a problem's kernels. `packed` is NULL for a B that changes on every call.
 * A plan may outlive its runtime. */
MLGO_API mlgo_status mlgo_plan_create(const mlgo_runtime* runtime, const mlgo_problem* problem,
                                      const mlgo_packed_rhs* packed, mlgo_plan** plan);
MLGO_API void mlgo_plan_release(mlgo_plan* plan);

MLGO_API mlgo_status mlgo_plan_run(const mlgo_plan* plan, cl_command_queue queue,
                                   const mlgo_operands* operands, cl_uint wait_count,
                                   const cl_event* wait, cl_event* done);

/* Scratch memory that a run needs. The runtime supplies it unless the operands do. */
MLGO_API size_t mlgo_plan_workspace_bytes(const mlgo_plan* plan);

/* What was chosen, and why. The text belongs to the plan. */
MLGO_API const char* mlgo_plan_explanation(const mlgo_plan* plan);

#ifdef __cplusplus
}
#endif
