#include "peers/cuda_peer.hpp"

namespace mlgo::peers {
namespace {

using tuning::Operand;

constexpr int kDefaultMath = 0;  // Float32 throughout: TF32 has to be asked for.
constexpr int kNoReducedPrecisionSums = 16;
constexpr int kDefaultAlgorithm = -1;

class Cublas : public CudaPeer {
 public:
  Cublas(const Device& device, DataType dtype) : CudaPeer("libcublas", device, dtype) {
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
    check(set_math(handle_, has_16_bit_operands() ? kNoReducedPrecisionSums : kDefaultMath),
          "cublasSetMathMode");
    check(get_version(handle_, &version_), "cublasGetVersion");
  }
  ~Cublas() override { destroy_(handle_); }

  std::string version() const override { return describe(version_); }

  tuning::Call call(const tuning::Workload& workload) override {
    const auto m = static_cast<int>(workload.shape.m);
    const auto n = static_cast<int>(workload.shape.n);
    const auto k = static_cast<int>(workload.shape.k);
    const auto batch = static_cast<int>(workload.shape.b);
    const int b_op = workload.transpose_b ? kTransposed : kAsItLies;
    const int ldb = workload.transpose_b ? k : n;
    const DataType dtype = workload.dtype;
    const Types types = types_;
    const char* a = testbed_.data(Operand::A);
    const std::vector<const char*> copies = rhs_copies(workload);
    char* c = testbed_.data(Operand::C);
    const void* alpha = one();
    const void* beta = zero();
    return [=](std::size_t turn) {
      const char* b = copies[turn % copies.size()];
      int status = 0;
      if (dtype == DataType::F32) {
        status = batch == 1
                     ? gemm_(handle_, b_op, kAsItLies, n, m, k, alpha, b, ldb, a, k, beta, c, n)
                     : gemm_batched_(handle_, b_op, kAsItLies, n, m, k, alpha, b, ldb, 1LL * k * n,
                                     a, k, 1LL * m * k, beta, c, n, 1LL * m * n, batch);
      } else if (batch == 1) {
        status =
            any_gemm_(handle_, b_op, kAsItLies, n, m, k, alpha, b, types.input, ldb, a, types.input,
                      k, beta, c, types.output, n, types.compute, kDefaultAlgorithm);
      } else {
        status =
            any_gemm_batched_(handle_, b_op, kAsItLies, n, m, k, alpha, b, types.input, ldb,
                              1LL * k * n, a, types.input, k, 1LL * m * k, beta, c, types.output, n,
                              1LL * m * n, batch, types.compute, kDefaultAlgorithm);
      }
      if (status == kNotSupported) throw Declined();
      check(status, "cuBLAS's GEMM");
    };
  }

 private:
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
