#include "tuning/measure/opencl_launcher.hpp"

#include "gemm/choice_traits.hpp"
#include "tuning/measure/block_operand.hpp"

namespace mlgo::tuning {

// A second runtime compiles, so the testbed's own loads the result from the disk cache, just as the
// timing worker will. Whatever more the driver compiles on that route is thus done here, in
// parallel.
void OpenClLauncher::build(const Trial& trial) {
  const Runtime& runtime = testbed_.runtime();
  if (!compiler_) compiler_.emplace(runtime.context(), runtime.device().id, options_);
  const Problem problem = trial.workload.problem();
  if (trial.rhs == RhsUse::Changing) {
    compiler_->plan(problem, trial.choice);
    return;
  }
  cl::Buffer blocks;
  const PackedRhs weights = trial.workload.has_blocks()
                                ? BlockOperand(trial.workload).pack(*compiler_, blocks).front()
                                : compiler_->pack(runtime.queue(), problem,
                                                  testbed_.buffer(Operand::B), {}, trial.choice);
  compiler_->plan(problem, weights, trial.choice);
}

Call OpenClLauncher::prepare(const Trial& trial) {
  const Workload& workload = trial.workload;
  if (trial.rhs == RhsUse::Changing) return testbed_.plan(workload, trial.rhs, trial.choice).call;

  const Device& device = testbed_.runtime().device();
  const std::string layout = gemm::traits_of(trial.choice, workload.dtype, device).rhs_layout;
  const std::size_t held = weights_by_layout_.size() * workload.bytes(Operand::B);
  if (shapes::key_of(workload.shape) != packed_shape_ ||
      (held > device.global_memory_bytes / 8 && weights_by_layout_.count(layout) == 0)) {
    weights_by_layout_.clear();
    packed_shape_ = shapes::key_of(workload.shape);
  }
  std::vector<PackedRhs>& weights = weights_by_layout_[layout];
  if (weights.size() != workload.rhs_copies) weights = testbed_.pack(workload, trial.choice);
  return testbed_.plan(workload, weights, trial.choice).call;
}

}  // namespace mlgo::tuning
