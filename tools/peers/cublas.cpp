#include <fmt/core.h>

#include "mlgo/error.hpp"
#include "peers/cuda_testbed.hpp"
#include "peers/peer.hpp"

namespace mlgo::peers {
namespace {

using tuning::Operand;

constexpr int kCublasOpN = 0;
constexpr int kCublasOpT = 1;
constexpr int kDefaultMath = 0;  // Float32 throughout: TF32 has to be asked for.
constexpr int kNoReducedPrecisionSums = 16;
constexpr int kDefaultAlgorithm = -1;
constexpr int kNotSupported = 15;

/// cuBLAS's numbers for the types of A and B, of C, and of the sums.
struct Types {
  int input, output, compute;
};

Types types_of(DataType dtype) {
  if (dtype == DataType::F16) return {2, 2, 68};
  if (dtype == DataType::BF16) return {14, 14, 68};
  return dtype == DataType::F32 ? Types{0, 0, 68} : Types{3, 10, 72};
}

/// cuBLAS has no mixed products, so it multiplies in the weights' type, or dense F16 for blocks.
DataType nearest_to(DataType dtype) {
  const types::Types ours = types::types_of(dtype);
  if (ours.is_integer()) return DataType::QASYMM8;
  return ours.has_blocks() ? DataType::F16 : data_type(ours.b->type, ours.b->type);
}

std::vector<std::string> library_names() {
  std::vector<std::string> names;
  for (const std::string folder : {"", "/usr/local/cuda/lib64/", "/usr/local/cuda/lib/"}) {
    for (const char* name : {"libcublas.so.13", "libcublas.so.12"}) names.push_back(folder + name);
  }
  return names;
}

void check(int status, const char* call) {
  if (status != 0) throw Error(ErrorCode::Unsupported, fmt::format("{} returned {}", call, status));
}

class Cublas : public Peer {
 public:
  Cublas(const Device& device, DataType dtype)
      : library_(library_names(), "Install the CUDA toolkit, or add its folder to LD_LIBRARY_PATH"),
        testbed_(device.name, nearest_to(dtype)) {
    int (*create)(void** handle) = nullptr;
    int (*set_math)(void* handle, int mode) = nullptr;
    int (*get_version)(void* handle, int* version) = nullptr;
    library_.bind(create, "cublasCreate_v2");
    library_.bind(set_math, "cublasSetMathMode");
    library_.bind(get_version, "cublasGetVersion_v2");
    library_.bind(destroy_, "cublasDestroy_v2");
    library_.bind(gemm_, "cublasSgemm_v2");
    library_.bind(gemm_batched_, "cublasSgemmStridedBatched");
    library_.bind(any_gemm_, "cublasGemmEx");
    library_.bind(any_gemm_batched_, "cublasGemmStridedBatchedEx");
    check(create(&handle_), "cublasCreate");
    check(set_math(handle_, tuning::element_bytes(testbed_.dtype(), Operand::A) == 2
                                ? kNoReducedPrecisionSums
                                : kDefaultMath),
          "cublasSetMathMode");
    check(get_version(handle_, &version_), "cublasGetVersion");
  }
  ~Cublas() override { destroy_(handle_); }

  std::string version() const override {
    return fmt::format("{}.{}.{}, in {}, TF32 off", version_ / 10'000, version_ / 100 % 100,
                       version_ % 100, to_string(testbed_.dtype()));
  }
  tuning::Testbed& testbed() override { return testbed_; }

  tuning::Workload adapt(tuning::Workload workload) const override {
    // Its int8 tensor-core kernels need both operands along K, and block-quantised weights lie so.
    if (workload.has_blocks() || testbed_.dtype() == DataType::QASYMM8) workload.transpose_b = true;
    workload.dtype = testbed_.dtype();
    return workload;
  }

  // cuBLAS is column-major, where our C = A·B reads as Cᵀ = Bᵀ·Aᵀ.
  tuning::Call call(const tuning::Workload& workload) override {
    const auto m = static_cast<int>(workload.shape.m);
    const auto n = static_cast<int>(workload.shape.n);
    const auto k = static_cast<int>(workload.shape.k);
    const auto batch = static_cast<int>(workload.shape.b);
    const int b_op = workload.transpose_b ? kCublasOpT : kCublasOpN;
    const int ldb = workload.transpose_b ? k : n;
    const DataType dtype = workload.dtype;
    const Types types = types_of(dtype);
    const char* a = testbed_.data(Operand::A);
    const char* first_b = testbed_.data(Operand::B);
    char* c = testbed_.data(Operand::C);
    const std::size_t step = workload.rhs_offset(1) * tuning::element_bytes(dtype, Operand::B);
    return [=](std::size_t turn) {
      const float float_one = 1;
      const int int_one = 1;
      const int zero = 0;  // The same bits as a float.
      const void* one =
          dtype == DataType::QASYMM8 ? static_cast<const void*>(&int_one) : &float_one;
      const char* b = first_b + turn % workload.rhs_copies * step;
      int status = 0;
      if (dtype == DataType::F32) {
        status = batch == 1
                     ? gemm_(handle_, b_op, kCublasOpN, n, m, k, one, b, ldb, a, k, &zero, c, n)
                     : gemm_batched_(handle_, b_op, kCublasOpN, n, m, k, one, b, ldb, 1LL * k * n,
                                     a, k, 1LL * m * k, &zero, c, n, 1LL * m * n, batch);
      } else if (batch == 1) {
        status =
            any_gemm_(handle_, b_op, kCublasOpN, n, m, k, one, b, types.input, ldb, a, types.input,
                      k, &zero, c, types.output, n, types.compute, kDefaultAlgorithm);
      } else {
        status =
            any_gemm_batched_(handle_, b_op, kCublasOpN, n, m, k, one, b, types.input, ldb,
                              1LL * k * n, a, types.input, k, 1LL * m * k, &zero, c, types.output,
                              n, 1LL * m * n, batch, types.compute, kDefaultAlgorithm);
      }
      if (status == kNotSupported) throw Declined();
      check(status, "cuBLAS's GEMM");
    };
  }

 private:
  Library library_;
  CudaTestbed testbed_;
  void* handle_ = nullptr;
  int version_ = 0;
  int (*destroy_)(void* handle) = nullptr;
  int (*gemm_)(void* handle, int a_op, int b_op, int m, int n, int k, const void* alpha,
               const void* a, int lda, const void* b, int ldb, const void* beta, void* c,
               int ldc) = nullptr;
  int (*gemm_batched_)(void* handle, int a_op, int b_op, int m, int n, int k, const void* alpha,
                       const void* a, int lda, long long a_stride, const void* b, int ldb,
                       long long b_stride, const void* beta, void* c, int ldc, long long c_stride,
                       int batch) = nullptr;
  int (*any_gemm_)(void* handle, int a_op, int b_op, int m, int n, int k, const void* alpha,
                   const void* a, int a_type, int lda, const void* b, int b_type, int ldb,
                   const void* beta, void* c, int c_type, int ldc, int compute_type,
                   int algorithm) = nullptr;
  int (*any_gemm_batched_)(void* handle, int a_op, int b_op, int m, int n, int k, const void* alpha,
                           const void* a, int a_type, int lda, long long a_stride, const void* b,
                           int b_type, int ldb, long long b_stride, const void* beta, void* c,
                           int c_type, int ldc, long long c_stride, int batch, int compute_type,
                           int algorithm) = nullptr;
};

}  // namespace

std::unique_ptr<Peer> make_cublas(tuning::OpenClTestbed& ours, RhsUse /*rhs*/) {
  return std::make_unique<Cublas>(ours.runtime().device(), ours.dtype());
}

}  // namespace mlgo::peers
