#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>

#include "gemm/run/executor.hpp"

namespace mlgo::gemm {

/// Inline PTX is no documented part of NVIDIA's OpenCL. So each kernel that holds any must build,
/// and give the exact result of a small product, before its first real use. Thread-safe.
class Probes {
 public:
  explicit Probes(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}

  /// Why the kernel that `choice` would run for `job` cannot be trusted, if it cannot.
  std::optional<std::string> failure(const Choice& choice, const Job& job, opencl::Wait wait);

 private:
  /// All that a program is built from.
  using Key = std::tuple<std::string, const types::Element*, const types::Element*,
                         const types::Element*, bool, bool>;

  std::optional<std::string> probe(const Choice& choice, const Problem& like,
                                   const Types& types) const;

  const std::shared_ptr<Engine> engine_;
  std::mutex mutex_;
  std::map<Key, std::optional<std::string>> outcomes_;
};

}  // namespace mlgo::gemm
