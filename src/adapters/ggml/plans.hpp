#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <mutex>

#include "mlgo/runtime.hpp"

namespace mlgo::ggml {

/// The plans made so far. Layers repeat their shapes, and so do graphs. Thread-safe.
class Plans {
 public:
  explicit Plans(const Runtime& runtime) : runtime_(runtime) {}

  /// `weights` is null where B is read as it lies.
  Plan get(const Problem& problem, const PackedRhs* weights);

 private:
  Runtime runtime_;
  std::mutex mutex_;
  std::map<std::array<std::size_t, 20>, Plan> plans_;
};

}  // namespace mlgo::ggml
