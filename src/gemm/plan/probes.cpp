#include "gemm/plan/probes.hpp"

#include "gemm/plan/probe_problem.hpp"
#include "mlgo/error.hpp"

namespace mlgo::gemm {

std::optional<std::string> Probes::failure(const Choice& choice, const Job& job,
                                           opencl::Wait wait) {
  const Product& product = job.product;
  Problem like;
  const Types& types = product.types;
  like.a.transposed = !product.a.along_k;
  like.b.transposed =
      job.weights ? job.weights->format.kind == PackFormat::Kind::Lines : product.b.along_k;
  const Key key{to_string(choice.config) + to_string(choice.launch),
                types.a,
                types.b,
                types.c,
                like.a.transposed,
                like.b.transposed};

  std::unique_lock lock(mutex_);
  if (const auto known = outcomes_.find(key); known != outcomes_.end()) return known->second;
  if (wait == opencl::Wait::No) throw opencl::NotBuilt();
  // Two threads may both probe. That costs less than making all others wait for a build.
  lock.unlock();
  const auto outcome = probe(choice, like, types);
  lock.lock();
  return outcomes_[key] = outcome;
}

std::optional<std::string> Probes::probe(const Choice& choice, const Problem& like,
                                         const Types& types) const {
  try {
    const std::uint32_t depth = probe_depth(choice, {engine_->device, types});
    // Odd rows are copied and written by other instructions than aligned ones.
    for (const std::uint32_t less : {0U, 1U}) {
      const ProbeProblem small(*engine_, like, types, depth - less,
                               ProbeProblem::kAlignedSide - less);
      detail::Executor executor(engine_, small.job(), always_splitting(choice), opencl::Wait::Yes);
      small.perform(executor);
      if (!small.has_right_result()) return "its probe gave a wrong result";
    }
    return std::nullopt;
  } catch (const opencl::OutOfMemory&) {
    throw;
  } catch (const Error& error) {
    return std::string("its probe failed: ") + error.what();
  }
}

}  // namespace mlgo::gemm
