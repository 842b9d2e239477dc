#include "gemm/plan/warm_up.hpp"

#include "gemm/plan/probe_problem.hpp"

namespace mlgo::gemm {

void warm_up(Engine& engine, const Planner& planner, const Problem& like, const Types& types,
             const Choice& choice, RhsUse rhs) {
  const ProbeProblem small(engine, like, types, probe_depth(choice, {engine.device, types}));
  const Problem& problem = small.problem();
  if (rhs == RhsUse::Changing || types.has_blocks()) {
    planner.probe(small.job(), always_splitting(choice));
    return small.perform(*planner.force(small.job(), always_splitting(choice)));
  }
  const WeightsLayout layout = planner.layout_for(problem, choice);
  const PackedRhs weights =
      detail::PackedWeights::pack(engine, layout, small.queue(), problem, small.b(), {});
  const Job job = job_of(problem, &detail::PackedWeights::of(weights).layout);
  planner.probe(job, always_splitting(choice));
  small.perform(*planner.force(job, always_splitting(choice)), &weights);
}

void warm_up_standby(const std::shared_ptr<Engine>& engine, const Types& types) {
  const ProbeProblem small(*engine, {}, types, 1);
  detail::Executor standby(engine, small.job(), kernels::kStandbyChoice, opencl::Wait::Yes,
                           detail::Executor::Strides::AtLaunch);
  small.perform(standby);
}

}  // namespace mlgo::gemm
