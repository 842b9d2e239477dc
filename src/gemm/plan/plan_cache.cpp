#include "gemm/plan/plan_cache.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace mlgo::gemm {
namespace {

constexpr std::size_t kMostPlans = 1024;

template <typename... Small>
std::uint64_t as_bytes(Small... values) {
  static_assert(sizeof...(values) <= sizeof(std::uint64_t));
  std::uint64_t word = 0;
  ((word = word << 8 | static_cast<std::uint8_t>(values)), ...);
  return word;
}

}  // namespace

PlanCache::Key PlanCache::key_of(const Problem& problem, const WeightsLayout* weights,
                                 std::uint64_t generation) {
  Key key{problem.m,
          problem.n,
          problem.k,
          problem.batch,
          problem.outer_batch,
          problem.stack,
          problem.index_stride,
          generation,
          as_bytes(problem.dtype, problem.b_type, problem.c_type, problem.precision, problem.order,
                   problem.activation, problem.requantize),
          as_bytes(problem.a.transposed, problem.b.transposed, problem.c.transposed)};
  std::size_t next = 10;
  for (const Layout* layout : {&problem.a, &problem.b, &problem.c}) {
    for (const std::uint64_t stride : {layout->ld, layout->batch_stride, layout->outer_stride})
      key.at(next++) = stride;
  }
  if (weights != nullptr) {
    const PackFormat& format = weights->format;
    key.at(next++) = reinterpret_cast<std::uintptr_t>(weights->element);
    key.at(next++) = std::uint64_t{weights->k} << 32 | weights->n;
    key.at(next++) = std::uint64_t{weights->matrices} << 32 | format.group;
    key.at(next++) = std::uint64_t{format.width} << 32 | format.depth;
    key.at(next) = as_bytes(format.kind, format.runs_along_k, format.interleaved, format.image,
                            weights->has_plain_copy, weights->was_transposed, weights->dtype);
  }
  return key;
}

std::size_t PlanCache::Hash::operator()(const Key& key) const noexcept {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : key) hash = (hash + word) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

ExecutorPointer PlanCache::find(const Key& key) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end()) return nullptr;
  found->second.last_use = ++clock_;
  return found->second.executor;
}

void PlanCache::erase(const Key& key) {
  const std::lock_guard lock(mutex_);
  entries_.erase(key);
}

void PlanCache::put(const Key& key, ExecutorPointer executor) {
  const std::lock_guard lock(mutex_);
  entries_[key] = {std::move(executor), ++clock_};
  if (entries_.size() <= kMostPlans) return;
  entries_.erase(
      std::min_element(entries_.begin(), entries_.end(), [](const auto& left, const auto& right) {
        return left.second.last_use < right.second.last_use;
      }));
}

}  // namespace mlgo::gemm
