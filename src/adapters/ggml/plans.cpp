#include "adapters/ggml/plans.hpp"

namespace mlgo::ggml {

Plan Plans::get(const Problem& problem, const PackedRhs* weights) {
  // A server meets new lengths for as long as it runs.
  constexpr std::size_t kMostPlans = 4096;
  const Problem& p = problem;
  // clang-format off
  const std::array key = {
      p.m, p.n, p.k, p.batch, p.outer_batch, p.stack, p.index_stride,
      p.a.ld, p.a.batch_stride, p.a.outer_stride,
      p.b.ld, p.b.batch_stride, p.b.outer_stride,
      p.c.ld, p.c.batch_stride, p.c.outer_stride,
      static_cast<std::size_t>(weights != nullptr ? weights->dtype() : p.dtype),
      static_cast<std::size_t>(p.b.transposed),
      static_cast<std::size_t>(p.activation), static_cast<std::size_t>(p.precision)};
  // clang-format on
  const std::lock_guard lock(mutex_);
  if (const auto known = plans_.find(key); known != plans_.end()) return known->second;
  if (plans_.size() == kMostPlans) plans_.clear();
  const Plan plan = weights != nullptr ? runtime_.plan(p, *weights) : runtime_.plan(p);
  plans_.emplace(key, plan);
  return plan;
}

}  // namespace mlgo::ggml
