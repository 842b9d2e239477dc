#include "peers/clblast.hpp"

#include "gemm/run/scratch.hpp"
#include "mlgo/error.hpp"
#include "peers/peer.hpp"

namespace mlgo::peers {
namespace {

using tuning::Operand;

class ClblastPeer : public Peer {
 public:
  explicit ClblastPeer(tuning::OpenClTestbed& testbed)
      : testbed_(testbed), queue_(testbed.runtime().queue()) {}

  std::string version() const override { return api_.library.file_name() + ", untuned"; }
  tuning::Testbed& testbed() override { return testbed_; }

  tuning::Call call(const tuning::Workload& workload) override {
    const std::size_t m = workload.shape.m;
    const std::size_t n = workload.shape.n;
    const std::size_t k = workload.shape.k;
    const int b_op = workload.transpose_b ? Clblast::kTransposed : Clblast::kAsItLies;
    const std::size_t ldb = workload.transpose_b ? k : n;
    cl_mem a = testbed_.buffer(Operand::A);
    cl_mem b = testbed_.buffer(Operand::B);
    cl_mem c = testbed_.buffer(Operand::C);
    if (workload.shape.b > 1) {
      return [=](std::size_t turn) {
        Clblast::check(
            api_.gemm_batched(Clblast::kRowMajor, Clblast::kAsItLies, b_op, m, n, k, 1, a, 0, k,
                              m * k, b, workload.rhs_offset(turn % workload.rhs_copies), ldb, k * n,
                              0, c, 0, n, m * n, workload.shape.b, &queue_, nullptr),
            "CLBlastSgemmStridedBatched");
      };
    }

    const auto scratch_for = [&](std::size_t b_offset) {
      std::size_t size = 0;
      Clblast::check(api_.scratch_size(Clblast::kRowMajor, Clblast::kAsItLies, b_op, m, n, k, 0, k,
                                       b_offset, ldb, 0, n, &queue_, &size),
                     "CLBlastSGemmTempBufferSize");
      return size;
    };
    // Left to itself, it allocates scratch memory on every call.
    reserve_scratch(scratch_for(0));
    // It may also copy a B for no other reason than its offset, which a user would avoid.
    views_.clear();
    if (scratch_for(workload.rhs_offset(1)) != scratch_for(0)) make_views(workload);
    return [=](std::size_t turn) {
      const std::size_t copy = turn % workload.rhs_copies;
      Clblast::check(api_.gemm(Clblast::kRowMajor, Clblast::kAsItLies, b_op, m, n, k, 1, a, 0, k,
                               views_.empty() || copy == 0 ? b : views_[copy - 1](),
                               views_.empty() ? workload.rhs_offset(copy) : 0, ldb, 0, c, 0, n,
                               &queue_, nullptr, scratch_()),
                     "CLBlastSgemmWithTempBuffer");
    };
  }

 private:
  void reserve_scratch(std::size_t size) {
    if (size <= scratch_size_) return;
    scratch_ = gemm::make_buffer(testbed_.context(), size);
    scratch_size_ = size;
  }

  /// A sub-buffer for each copy of B after the first.
  void make_views(const tuning::Workload& workload) {
    for (std::size_t copy = 1; copy < workload.rhs_copies; ++copy) {
      const cl_buffer_region region{workload.rhs_offset(copy) * sizeof(float),
                                    workload.elements(Operand::B) * sizeof(float)};
      cl_int status = CL_SUCCESS;
      views_.emplace_back(clCreateSubBuffer(testbed_.buffer(Operand::B), 0,
                                            CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
      opencl::check(status, "clCreateSubBuffer");
    }
  }

  Clblast api_;
  tuning::OpenClTestbed& testbed_;
  cl_command_queue queue_;
  cl::Buffer scratch_;
  std::size_t scratch_size_ = 0;
  std::vector<cl::Buffer> views_;
};

}  // namespace

Clblast::Clblast()
    : library({"libclblast.so.1", "libclblast.so"},
              "Install CLBlast (apt install libclblast1), or add its folder to LD_LIBRARY_PATH") {
  library.bind(scratch_size, "CLBlastSGemmTempBufferSize");
  library.bind(gemm, "CLBlastSgemmWithTempBuffer");
  library.bind(gemm_batched, "CLBlastSgemmStridedBatched");
}

void Clblast::check(int status, const char* call) {
  if (status == 0) return;
  throw Error(ErrorCode::OpenCL, std::string(call) + " returned " + std::to_string(status));
}

std::unique_ptr<Peer> make_clblast(tuning::OpenClTestbed& ours, RhsUse /*rhs*/) {
  require_f32(ours, "CLBlast");
  return std::make_unique<ClblastPeer>(ours);
}

}  // namespace mlgo::peers
