#include "gemm/plan/probes.hpp"

#include "gemm/plan/probe_problem.hpp"
#include "mlgo/error.hpp"

namespace mlgo::gemm {

std::optional<std::string> Probes::failure(const Choice& choice, const Job& job,
                                           opencl::Wait wait) {
  const Product& product = job.product;
  Problem like;
  like.dtype = product.types.dtype;
  like.requantize = product.types.requantizes();
  like.a.transposed = !product.a.along_k;
  like.b.transposed =
      job.weights ? job.weights->format.kind == PackFormat::Kind::Lines : product.b.along_k;
  std::string key = to_string(choice.config) + to_string(choice.launch) + to_string(like.dtype);
  for (const bool flag : {like.requantize, like.a.transposed, like.b.transposed}) {
    key += flag ? '1' : '0';
  }

  std::unique_lock lock(mutex_);
  if (const auto known = outcomes_.find(key); known != outcomes_.end()) return known->second;
  if (wait == opencl::Wait::No) throw opencl::NotBuilt();
  // Two threads may both probe. That costs less than making all others wait for a build.
  lock.unlock();
  const auto outcome = probe(choice, like);
  lock.lock();
  return outcomes_[key] = outcome;
}

std::optional<std::string> Probes::probe(const Choice& choice, const Problem& like) const {
  try {
    const std::uint32_t depth = probe_depth(choice, {engine_->device, types_of(like)});
    // Odd rows are copied and written by other instructions than aligned ones.
    for (const std::uint32_t less : {0U, 1U}) {
      const ProbeProblem small(*engine_, like, depth - less, ProbeProblem::kAlignedSide - less);
      detail::Executor executor(engine_, {product_of(small.problem(), RhsUse::Changing)},
                                always_splitting(choice), opencl::Wait::Yes);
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
