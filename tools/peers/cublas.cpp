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
  explicit Cublas(const Device& device)
      : library_(library_names(), "Install the CUDA toolkit, or add its folder to LD_LIBRARY_PATH"),
        testbed_(device.name) {
    int (*create)(void** handle) = nullptr;
    int (*set_math)(void* handle, int mode) = nullptr;
    int (*get_version)(void* handle, int* version) = nullptr;
    library_.bind(create, "cublasCreate_v2");
    library_.bind(set_math, "cublasSetMathMode");
    library_.bind(get_version, "cublasGetVersion_v2");
    library_.bind(destroy_, "cublasDestroy_v2");
    library_.bind(gemm_, "cublasSgemm_v2");
    library_.bind(gemm_batched_, "cublasSgemmStridedBatched");
    check(create(&handle_), "cublasCreate");
    check(set_math(handle_, kDefaultMath), "cublasSetMathMode");
    check(get_version(handle_, &version_), "cublasGetVersion");
  }
  ~Cublas() override { destroy_(handle_); }

  std::string version() const override {
    return fmt::format("{}.{}.{}, TF32 off", version_ / 10'000, version_ / 100 % 100,
                       version_ % 100);
  }
  tuning::Testbed& testbed() override { return testbed_; }

  // cuBLAS is column-major, where our C = A·B reads as Cᵀ = Bᵀ·Aᵀ.
  tuning::Call call(const tuning::Workload& workload) override {
    const auto m = static_cast<int>(workload.shape.m);
    const auto n = static_cast<int>(workload.shape.n);
    const auto k = static_cast<int>(workload.shape.k);
    const auto batch = static_cast<int>(workload.shape.b);
    const int b_op = workload.transpose_b ? kCublasOpT : kCublasOpN;
    const int ldb = workload.transpose_b ? k : n;
    const float* a = testbed_.data(Operand::A);
    const float* first_b = testbed_.data(Operand::B);
    float* c = testbed_.data(Operand::C);
    return [=, step = workload.rhs_offset(1)](std::size_t turn) {
      const float one = 1;
      const float zero = 0;
      const float* b = first_b + turn % workload.rhs_copies * step;
      check(batch == 1
                ? gemm_(handle_, b_op, kCublasOpN, n, m, k, &one, b, ldb, a, k, &zero, c, n)
                : gemm_batched_(handle_, b_op, kCublasOpN, n, m, k, &one, b, ldb, 1LL * k * n, a, k,
                                1LL * m * k, &zero, c, n, 1LL * m * n, batch),
            "cublasSgemm");
    };
  }

 private:
  Library library_;
  CudaTestbed testbed_;
  void* handle_ = nullptr;
  int version_ = 0;
  int (*destroy_)(void* handle) = nullptr;
  int (*gemm_)(void* handle, int a_op, int b_op, int m, int n, int k, const float* alpha,
               const float* a, int lda, const float* b, int ldb, const float* beta, float* c,
               int ldc) = nullptr;
  int (*gemm_batched_)(void* handle, int a_op, int b_op, int m, int n, int k, const float* alpha,
                       const float* a, int lda, long long a_stride, const float* b, int ldb,
                       long long b_stride, const float* beta, float* c, int ldc, long long c_stride,
                       int batch) = nullptr;
};

}  // namespace

std::unique_ptr<Peer> make_cublas(tuning::OpenClTestbed& ours) {
  return std::make_unique<Cublas>(ours.runtime().device());
}

}  // namespace mlgo::peers
