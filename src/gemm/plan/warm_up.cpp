#include "gemm/plan/warm_up.hpp"

#include "gemm/plan/probe_problem.hpp"

namespace mlgo::gemm {

void warm_up(Engine& engine, const Planner& planner, const Problem& like, const Choice& choice,
             RhsUse rhs) {
  const ProbeProblem small(engine, like, probe_depth(choice, {engine.device, types_of(like)}));
  const Problem& problem = small.problem();
  if (rhs == RhsUse::Changing) {
    return small.perform(*planner.force(job_of(problem, nullptr), always_splitting(choice)));
  }
  const WeightsLayout layout = planner.layout_for(problem, choice);
  const PackedRhs weights =
      detail::PackedWeights::pack(engine, layout, small.queue(), problem, small.b(), {});
  small.perform(*planner.force(job_of(problem, &layout), always_splitting(choice)), &weights);
}

void warm_up_standby(const std::shared_ptr<Engine>& engine, DataType dtype, bool requantize) {
  Problem like;
  like.dtype = dtype;
  like.requantize = requantize;
  const ProbeProblem small(*engine, like, 1);
  detail::Executor standby(engine, job_of(small.problem(), nullptr), kernels::kStandbyChoice,
                           opencl::Wait::Yes, detail::Executor::Strides::AtLaunch);
  small.perform(standby);
}

}  // namespace mlgo::gemm
