#include "peers/peer.hpp"

namespace mlgo::peers {
namespace {

class Ourselves : public Peer {
 public:
  Ourselves(const Runtime& runtime, DataType dtype, RhsUse rhs, bool keeps_transpose)
      : testbed_(runtime, dtype), rhs_(rhs), keeps_transpose_(keeps_transpose) {}

  std::string version() const override {
    return "mlgo in " + to_string(testbed_.dtype()) +
           (keeps_transpose_ ? "" : ", B not transposed");
  }
  tuning::Testbed& testbed() override { return testbed_; }

  tuning::Workload adapt(tuning::Workload workload) const override {
    workload.dtype = testbed_.dtype();
    workload.transpose_b = workload.transpose_b && keeps_transpose_;
    return workload;
  }
  tuning::Call call(const tuning::Workload& workload) override {
    return testbed_.public_call(workload, rhs_).call;
  }

 private:
  tuning::OpenClTestbed testbed_;
  RhsUse rhs_;
  bool keeps_transpose_;
};

}  // namespace

std::unique_ptr<Peer> make_own(tuning::OpenClTestbed& ours, DataType dtype, RhsUse rhs) {
  return std::make_unique<Ourselves>(ours.runtime(), dtype, rhs, true);
}

std::unique_ptr<Peer> make_own_untransposed(tuning::OpenClTestbed& ours, RhsUse rhs) {
  return std::make_unique<Ourselves>(ours.runtime(), ours.dtype(), rhs, false);
}

}  // namespace mlgo::peers
