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

/* The type of A, and of B and a float C unless the problem gives them another. */
typedef int32_t mlgo_data_type;
enum { MLGO_F32 = 0, MLGO_F16 = 1, MLGO_QASYMM8 = 2, MLGO_BF16 = 3, MLGO_QASYMM8_SIGNED = 4 };

/* What one operand holds. No number but 0 is also a data type's, so a mix-up is refused. */
typedef int32_t mlgo_element_type;
enum {
  MLGO_ELEMENT_DEFAULT = 0, /* As the problem's dtype says. */
  MLGO_ELEMENT_F32 = 16,
  MLGO_ELEMENT_F16 = 17,
  MLGO_ELEMENT_QASYMM8 = 18, /* uint8 */
  MLGO_ELEMENT_INT32 = 19,
  MLGO_ELEMENT_BF16 = 20,
  MLGO_ELEMENT_QASYMM8_SIGNED = 21, /* int8 */
  /* Weights in GGUF's blocks. */
  MLGO_ELEMENT_Q4_0 = 22,
  MLGO_ELEMENT_Q4_1 = 23,
  MLGO_ELEMENT_Q5_0 = 24,
  MLGO_ELEMENT_Q5_1 = 25,
  MLGO_ELEMENT_Q8_0 = 26,
  MLGO_ELEMENT_Q2_K = 27,
  MLGO_ELEMENT_Q3_K = 28,
  MLGO_ELEMENT_Q4_K = 29,
  MLGO_ELEMENT_Q5_K = 30,
  MLGO_ELEMENT_Q6_K = 31,
  MLGO_ELEMENT_IQ4_NL = 32,
  MLGO_ELEMENT_IQ4_XS = 33,
  MLGO_ELEMENT_MXFP4 = 34,
  /* Weights in groups, as ONNX Runtime's MatMulNBits has them. */
  MLGO_ELEMENT_NBITS4 = 35,
  MLGO_ELEMENT_NBITS8 = 36
};

typedef int32_t mlgo_order;
enum { MLGO_ROW_MAJOR = 0, MLGO_COLUMN_MAJOR = 1 };

typedef int32_t mlgo_activation;
enum {
  MLGO_NO_ACTIVATION = 0,
  MLGO_RELU = 1,
  MLGO_CLAMP = 2,
  MLGO_GELU = 3,
  MLGO_SILU = 4,
  MLGO_GELU_TANH = 5
};

/* Whether a kernel may round operands to fewer bits than they have. */
typedef int32_t mlgo_precision;
enum {
  MLGO_PRECISION_DEFAULT = 0, /* Reduced with block-quantised weights, and full otherwise. */
  MLGO_PRECISION_FULL = 1,
  MLGO_PRECISION_REDUCED = 2, /* Sums stay in float32. */
  MLGO_PRECISION_HALF = 3,    /* As reduced, and runs of 32 F16 products may be added in F16. */
  MLGO_PRECISION_EMULATED = 4 /* As full, but tensor cores may multiply F32 in BF16 parts. */
};

typedef int32_t mlgo_rounding;
enum {
  MLGO_ROUNDING_GEMMLOWP = 0, /* To nearest after the multiplier, and again after the shift. */
  MLGO_ROUNDING_ONNX = 1      /* Once, to nearest, with ties to even. */
};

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
 * With floats, sums are float32 and the bias has C's type. With 8-bit types, sums and the bias are
 * int32; alpha must be 1 and beta 0, and the activation at most a clamp. */
typedef struct mlgo_problem {
  size_t struct_size;
  size_t m, n, k, batch;
  mlgo_data_type dtype;
  mlgo_order order;
  mlgo_activation activation;
  int32_t requantize; /* C holds A's 8-bit type rather than int32. */
  mlgo_layout a, b, c;

  /* From version 0.2. */
  mlgo_element_type b_type; /* Packed weights bring their own. */
  mlgo_element_type c_type; /* F32 for 16-bit floats; either 8-bit type. */
  mlgo_precision precision;
  /* Batches of batches; 0 counts as 1. Query heads that share a key head are `batch`, with a batch
   * stride of 0 in B, and the key heads are `outer_batch`. */
  size_t outer_batch;
  size_t a_outer_stride, b_outer_stride, c_outer_stride;
  /* If not 0, B is this many matrices, b.batch_stride apart, and the operands' indices pick one for
   * each product, as in a mixture of experts. */
  size_t stack;
  size_t index_stride; /* From one outer batch's `batch` indices to the next's. */
} mlgo_problem;

/* A place in one of the caller's buffers. The offset counts elements. */
typedef struct mlgo_buffer {
  cl_mem memory;
  size_t offset;
} mlgo_buffer;

/* For 8-bit types: sum = Σ(a − a_zero)(b − b_zero) + bias, with zero points in their types' ranges.
 * Requantising gives c_zero + sum · multiplier / 2^(31 + shift), saturated to a byte. */
typedef struct mlgo_quantization {
  int32_t a_zero, b_zero, c_zero;
  int32_t multiplier;
  int32_t shift;                   /* From −30 to 31. A positive one shifts right. */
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

  /* From version 0.2. All are optional. */
  mlgo_rounding rounding; /* Of requantising. */
  mlgo_buffer b_zeros;    /* In place of b_zero: n values of B's type. */
  /* For floats: C = activation(…)·gated + residual, element by element. Each has C's type and
   * layout, and is C itself or lies apart from it. */
  mlgo_buffer gated, residual;
  /* With a stack: an int32 for each product. One out of range counts as the nearest within. */
  mlgo_buffer indices;
} mlgo_operands;

/* Block-quantised weights as files hold them: `batch` matrices of n rows, each of k weights.
 * A row is a column of B, so a product is A times their transpose.
 *
 * For GGUF's types, the bytes are the rows' blocks, and k is a whole number of blocks. For NBITS4
 * and NBITS8, they are MatMulNBits's inputs B, scales and zero_points, one after another. */
typedef struct mlgo_block_weights {
  size_t struct_size;
  mlgo_element_type type;
  size_t n, k, batch;
  /* For NBITS4 and NBITS8 alone. */
  size_t group_size; /* Weights that share a scale: a power of two from 16. 0 means 32. */
  mlgo_element_type scale_type; /* F32, which is the default, or F16. */
  int32_t has_zero_points;      /* Without them, each is 8 or 128. */
} mlgo_block_weights;

/* Packed weights start at a multiple of this many bytes in a buffer. */
#define MLGO_PACKED_ALIGNMENT 16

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
  problem.a_outer_stride = problem.b_outer_stride = problem.c_outer_stride = MLGO_DENSE;
  problem.index_stride = MLGO_DENSE;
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

/* One matrix. */
static inline mlgo_block_weights mlgo_make_block_weights(mlgo_element_type type, size_t n,
                                                         size_t k) {
  mlgo_block_weights weights;
  memset(&weights, 0, sizeof weights);
  weights.struct_size = sizeof weights;
  weights.type = type;
  weights.n = n;
  weights.k = k;
  weights.batch = 1;
  return weights;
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

/* Builds just what the calls in a record or shapes file need. Rows that name no type are F32. */
MLGO_API mlgo_status mlgo_runtime_precompile_shapes(const mlgo_runtime* runtime, const char* file);

/* Enqueues a product and returns without waiting. The last three are as in any OpenCL enqueue. */
MLGO_API mlgo_status mlgo_gemm(const mlgo_runtime* runtime, cl_command_queue queue,
                               const mlgo_problem* problem, const mlgo_operands* operands,
                               cl_uint wait_count, const cl_event* wait, cl_event* done);

/* Packs the B of `problem` once, for every m. The result owns its memory. */
MLGO_API mlgo_status mlgo_pack(const mlgo_runtime* runtime, cl_command_queue queue,
                               const mlgo_problem* problem, mlgo_buffer b, cl_uint wait_count,
                               const cl_event* wait, cl_event* done, mlgo_packed_rhs** packed);
MLGO_API void mlgo_packed_rhs_release(mlgo_packed_rhs* packed);

/* The size of block-quantised weights in a file, and on the device. */
MLGO_API mlgo_status mlgo_stored_bytes(const mlgo_block_weights* weights, size_t* bytes);
MLGO_API mlgo_status mlgo_packed_bytes(const mlgo_block_weights* weights, size_t* bytes);

/* Packs them from the host's memory, and waits until that is done. They go to mlgo_packed_bytes()
 * of `into`, whose offset counts bytes, or to a buffer of their own if `into` is NULL. */
MLGO_API mlgo_status mlgo_pack_blocks(const mlgo_runtime* runtime, cl_command_queue queue,
                                      const mlgo_block_weights* weights, const void* data,
                                      size_t bytes, const mlgo_buffer* into,
                                      mlgo_packed_rhs** packed);

/* The weights that mlgo_pack_blocks left at that place, or that were copied there from one. */
MLGO_API mlgo_status mlgo_packed_blocks_at(const mlgo_runtime* runtime,
                                           const mlgo_block_weights* weights, mlgo_buffer at,
                                           mlgo_packed_rhs** packed);

/* Gives back the very bytes that were packed, and waits until that is done. */
MLGO_API mlgo_status mlgo_unpack_blocks(const mlgo_runtime* runtime, cl_command_queue queue,
                                        const mlgo_packed_rhs* packed, void* data, size_t bytes);

/* Saving writes mlgo_saved_bytes() to the host's memory. Any runtime can load them, and packs them
 * for its own device. Both wait until they are done. */
MLGO_API mlgo_status mlgo_saved_bytes(const mlgo_packed_rhs* packed, size_t* bytes);
MLGO_API mlgo_status mlgo_save_packed(const mlgo_runtime* runtime, cl_command_queue queue,
                                      const mlgo_packed_rhs* packed, void* data, size_t bytes);
MLGO_API mlgo_status mlgo_load_packed(const mlgo_runtime* runtime, cl_command_queue queue,
                                      const void* data, size_t bytes, mlgo_packed_rhs** packed);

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
