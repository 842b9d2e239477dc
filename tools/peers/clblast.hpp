#pragma once

#include <cstddef>

#include "mlgo/opencl.hpp"
#include "peers/library.hpp"

namespace mlgo::peers {

/// The part of CLBlast's C interface that the benchmarks call.
struct Clblast {
  using Size = std::size_t;
  static constexpr int kRowMajor = 101;
  static constexpr int kAsItLies = 111;
  static constexpr int kTransposed = 112;

  Clblast();
  static void check(int status, const char* call);

  Library library;
  int (*scratch_size)(int order, int a_op, int b_op, Size m, Size n, Size k, Size a_offset,
                      Size lda, Size b_offset, Size ldb, Size c_offset, Size ldc,
                      cl_command_queue* queue, Size* size) = nullptr;
  int (*gemm)(int order, int a_op, int b_op, Size m, Size n, Size k, float alpha, cl_mem a,
              Size a_offset, Size lda, cl_mem b, Size b_offset, Size ldb, float beta, cl_mem c,
              Size c_offset, Size ldc, cl_command_queue* queue, cl_event* done,
              cl_mem scratch) = nullptr;
  int (*gemm_batched)(int order, int a_op, int b_op, Size m, Size n, Size k, float alpha, cl_mem a,
                      Size a_offset, Size lda, Size a_stride, cl_mem b, Size b_offset, Size ldb,
                      Size b_stride, float beta, cl_mem c, Size c_offset, Size ldc, Size c_stride,
                      Size batch, cl_command_queue* queue, cl_event* done) = nullptr;
};

}  // namespace mlgo::peers
