// Preloaded into CLBlast's own GEMM test programs, this makes them test mlgo.
//
// Those programs skip a case that gives an error status. So the only status given
// here is for a leading dimension that is really too small: any other failure ends the process.
#include "mlgo/runtime.hpp"
// After mlgo has set OpenCL's version.
#include <clblast.h>
#include <clblast_half.h>

#include <complex>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <tuple>

namespace clblast {

// Declared in headers that CLBlast does not install.
class Device;
template <typename T>
bool PrecisionSupported(const Device& device);

namespace {

/// Shows that the library was in use, and how much it was asked.
struct Counts {
  std::size_t products = 0;
  std::size_t refusals = 0;
  // The programs that a driver runs are spared this library.
  Counts() { unsetenv("LD_PRELOAD"); }
  ~Counts() { std::printf("mlgo ran %zu products and refused %zu\n", products, refusals); }
} counts;

[[noreturn]] void give_up(const char* reason) {
  std::fprintf(stderr, "mlgo failed: %s\n", reason);
  std::abort();
}

const mlgo::Runtime& runtime_for(cl_command_queue queue) {
  static auto& runtimes = *new std::map<cl_context, mlgo::Runtime>;
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
  clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
  return runtimes.try_emplace(context, context, device).first->second;
}

float as_float(float value) { return value; }
float as_float(half value) { return HalfToFloat(value); }

StatusCode status_of(const mlgo::Problem& problem) {
  const auto fits = [&](const mlgo::Layout& layout, std::size_t rows, std::size_t columns) {
    const bool is_by_rows = (problem.order == mlgo::Order::RowMajor) != layout.transposed;
    return layout.ld >= (is_by_rows ? columns : rows);
  };
  if (!fits(problem.a, problem.m, problem.k)) return StatusCode::kInvalidLeadDimA;
  if (!fits(problem.b, problem.k, problem.n)) return StatusCode::kInvalidLeadDimB;
  if (!fits(problem.c, problem.m, problem.n)) return StatusCode::kInvalidLeadDimC;
  return StatusCode::kSuccess;
}

}  // namespace

template <typename T>
StatusCode GemmStridedBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                              size_t n, size_t k, T alpha, cl_mem a, size_t a_offset, size_t a_ld,
                              size_t a_stride, cl_mem b, size_t b_offset, size_t b_ld,
                              size_t b_stride, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                              size_t c_stride, size_t batch_count, cl_command_queue* queue,
                              cl_event* event) {
  mlgo::Problem problem{m, n, k, batch_count};
  problem.dtype = std::is_same_v<T, half> ? mlgo::DataType::F16 : mlgo::DataType::F32;
  problem.order = layout == Layout::kRowMajor ? mlgo::Order::RowMajor : mlgo::Order::ColumnMajor;
  problem.a = {a_transpose != Transpose::kNo, a_ld, a_stride};
  problem.b = {b_transpose != Transpose::kNo, b_ld, b_stride};
  problem.c = {false, c_ld, c_stride};
  mlgo::Operands operands{{a, a_offset}, {b, b_offset}, {c, c_offset}};
  operands.alpha = as_float(alpha);
  operands.beta = as_float(beta);

  const StatusCode status = status_of(problem);
  try {
    runtime_for(*queue).gemm(*queue, problem, operands, {nullptr, 0, event});
    if (status != StatusCode::kSuccess) give_up("it took a leading dimension that is too small");
    ++counts.products;
  } catch (const mlgo::Error& error) {
    if (status == StatusCode::kSuccess || error.code() != mlgo::ErrorCode::InvalidArgument) {
      give_up(error.what());
    }
    ++counts.refusals;
  }
  return status;
}

template <typename T>
StatusCode Gemm(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m, size_t n,
                size_t k, T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b,
                size_t b_offset, size_t b_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event, cl_mem /*temp_buffer*/) {
  return GemmStridedBatched(layout, a_transpose, b_transpose, m, n, k, alpha, a, a_offset, a_ld,
                            mlgo::kDense, b, b_offset, b_ld, mlgo::kDense, beta, c, c_offset, c_ld,
                            mlgo::kDense, 1, queue, event);
}

template <typename T>
StatusCode GemmBatched(Layout layout, Transpose a_transpose, Transpose b_transpose, size_t m,
                       size_t n, size_t k, const T* alphas, cl_mem a, const size_t* a_offsets,
                       size_t a_ld, cl_mem b, const size_t* b_offsets, size_t b_ld, const T* betas,
                       cl_mem c, const size_t* c_offsets, size_t c_ld, size_t batch_count,
                       cl_command_queue* queue, cl_event* event) {
  StatusCode status = StatusCode::kSuccess;
  for (size_t i = 0; i < batch_count && status == StatusCode::kSuccess; ++i) {
    // The tests' queue is in order, so the last event stands for all.
    status = Gemm(layout, a_transpose, b_transpose, m, n, k, alphas[i], a, a_offsets[i], a_ld, b,
                  b_offsets[i], b_ld, betas[i], c, c_offsets[i], c_ld, queue,
                  i + 1 == batch_count ? event : nullptr);
  }
  return status;
}

template <typename T>
StatusCode GemmTempBufferSize(Layout, Transpose, Transpose, size_t, size_t, size_t, size_t, size_t,
                              size_t, size_t, size_t, size_t, cl_command_queue*, size_t& bytes) {
  bytes = 0;
  return StatusCode::kSuccess;
}

// mlgo has half on every device, and neither double nor complex numbers.
template <typename T>
bool PrecisionSupported(const Device& /*device*/) {
  return std::is_same_v<T, float> || std::is_same_v<T, half>;
}

template <typename T>
void instantiate_products() {
  [[gnu::used]] static const std::tuple all{&Gemm<T>, &GemmBatched<T>, &GemmStridedBatched<T>,
                                            &GemmTempBufferSize<T>};
}
template void instantiate_products<float>();
template void instantiate_products<half>();

template bool PrecisionSupported<half>(const Device&);
template bool PrecisionSupported<double>(const Device&);
template bool PrecisionSupported<std::complex<float>>(const Device&);
template bool PrecisionSupported<std::complex<double>>(const Device&);

}  // namespace clblast
