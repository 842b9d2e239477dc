#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "gemm/plan/planner.hpp"

namespace mlgo::gemm {

/// The plans that `Runtime::gemm` has made, up to a fixed count. Thread-safe.
class PlanCache {
 public:
  using Key = std::array<std::uint64_t, 24>;

  /// `generation` is the selector's, so that a reload leaves older plans behind.
  static Key key_of(const Problem& problem, const WeightsLayout* weights, std::uint64_t generation);

  /// Null if there is none.
  ExecutorPointer find(const Key& key);
  void put(const Key& key, ExecutorPointer executor);
  void erase(const Key& key);

 private:
  struct Hash {
    std::size_t operator()(const Key& key) const noexcept;
  };
  struct Entry {
    ExecutorPointer executor;
    std::uint64_t last_use;
  };

  std::mutex mutex_;
  std::unordered_map<Key, Entry, Hash> entries_;
  std::uint64_t clock_ = 0;
};

}  // namespace mlgo::gemm
