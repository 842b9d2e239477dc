#include <fmt/core.h>

#include <ctime>
#include <thread>

#include "os/process.hpp"
#include "os/program.hpp"
#include "peers/library.hpp"
#include "peers/peer.hpp"
#include "tuning/measure/host_testbed.hpp"

namespace mlgo::peers {
namespace {

using tuning::Operand;

constexpr int kRowMajor = 101;
constexpr int kAsItLies = 111;
constexpr int kTransposed = 112;

Library open_openblas() {
  // Settings meant for other programs could hold it to an older core's kernels.
  os::unset_environment("OPENBLAS_CORETYPE");
  os::unset_environment("OPENBLAS_L2_SIZE");
#ifdef __x86_64__
  // So does a processor that is newer than the library.
  if (__builtin_cpu_supports("avx512vl")) os::set_environment("OPENBLAS_CORETYPE", "SkylakeX");
#endif
  // Its threads then spin for 2^24 cycles: far longer than from one call to the next, but not so
  // long that waiting for them takes over the benchmark.
  if (!os::environment_variable("OPENBLAS_THREAD_TIMEOUT")) {
    os::set_environment("OPENBLAS_THREAD_TIMEOUT", "24");
  }
  return {{"libopenblas.so.0", "libopenblas.so"},
          "Install OpenBLAS (apt install libopenblas0), or add its folder to LD_LIBRARY_PATH"};
}

class Openblas : public Peer {
 public:
  explicit Openblas(const Device& device) : library_(open_openblas()) {
    void (*set_threads)(int) = nullptr;
    int (*get_threads)() = nullptr;
    const char* (*get_config)() = nullptr;
    library_.bind(set_threads, "openblas_set_num_threads");
    library_.bind(get_threads, "openblas_get_num_threads");
    library_.bind(get_config, "openblas_get_config");
    library_.bind(gemm_, "cblas_sgemm");
    library_.bind(gemv_, "cblas_sgemv");
    if (!device.is_gpu) set_threads(static_cast<int>(device.compute_units));
    version_ = fmt::format("{}, {} threads", get_config(), get_threads());
  }

  std::string version() const override { return version_; }
  tuning::Testbed& testbed() override { return testbed_; }

  tuning::Call call(const tuning::Workload& workload) override {
    return [this, workload](std::size_t turn) {
      const auto m = static_cast<int>(workload.shape.m);
      const auto n = static_cast<int>(workload.shape.n);
      const auto k = static_cast<int>(workload.shape.k);
      const float* a = testbed_.data<float>(Operand::A);
      const float* b =
          testbed_.data<float>(Operand::B) + workload.rhs_offset(turn % workload.rhs_copies);
      auto* c = testbed_.data<float>(Operand::C);
      for (long long i = 0; i < workload.shape.b; ++i) {
        multiply(m, n, k, a + i * m * k, b + i * k * n, workload.transpose_b, c + i * m * n);
      }
    };
  }

  /// Waits until its threads have stopped spinning on the cores that the next entrant needs.
  void settle() override {
    constexpr auto kNap = std::chrono::milliseconds(10);
    for (int naps = 0; naps < 30; ++naps) {
      const std::clock_t before = std::clock();
      std::this_thread::sleep_for(kNap);
      if (std::clock() - before < CLOCKS_PER_SEC / 1000) return;
    }
  }

 private:
  void multiply(int m, int n, int k, const float* a, const float* b, bool b_transposed,
                float* c) const {
    if (m > 1) {
      gemm_(kRowMajor, kAsItLies, b_transposed ? kTransposed : kAsItLies, m, n, k, 1, a, k, b,
            b_transposed ? k : n, 0, c, n);
    } else if (b_transposed) {
      gemv_(kRowMajor, kAsItLies, n, k, 1, b, k, a, 1, 0, c, 1);
    } else {
      gemv_(kRowMajor, kTransposed, k, n, 1, b, n, a, 1, 0, c, 1);
    }
  }

  Library library_;
  tuning::HostTestbed testbed_{DataType::F32};
  std::string version_;
  void (*gemm_)(int order, int a_op, int b_op, int m, int n, int k, float alpha, const float* a,
                int lda, const float* b, int ldb, float beta, float* c, int ldc) = nullptr;
  void (*gemv_)(int order, int op, int rows, int columns, float alpha, const float* matrix,
                int stride, const float* x, int x_step, float beta, float* y, int y_step) = nullptr;
};

}  // namespace

std::unique_ptr<Peer> make_openblas(tuning::OpenClTestbed& ours, RhsUse /*rhs*/) {
  require_f32(ours, "OpenBLAS");
  return std::make_unique<Openblas>(ours.runtime().device());
}

}  // namespace mlgo::peers
