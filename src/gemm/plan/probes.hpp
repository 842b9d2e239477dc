#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "gemm/run/executor.hpp"

namespace mlgo::gemm {

/// Drivers miscompile kernels, and inline PTX is no documented part of NVIDIA's OpenCL. So a kernel
/// must launch, and give the exact result of a small product, before its first real use. The cache
/// remembers those that have. Thread-safe.
class Probes {
 public:
  explicit Probes(std::shared_ptr<Engine> engine);

  /// Why the kernels that `built` runs for `choice` cannot be trusted, if they cannot. It needs
  /// no program that `built` did not, but for one to add a split K with inline PTX.
  std::optional<std::string> failure(const Choice& choice, const detail::Executor& built,
                                     opencl::Wait wait);

  /// Whether the job is probed even where the caller forces the choice.
  bool is_needed(const Choice& choice, const Job& job) const;

 private:
  // `long_depth` is a K to try in place of the usual short ones, or 0. `engine` is where to run,
  // and is set by the first probe that does.
  std::optional<std::string> probe(const Choice& choice, const detail::Executor& built,
                                   const std::shared_ptr<Engine>& engine,
                                   std::uint32_t long_depth) const;
  std::optional<std::string> remembered(const Choice& choice, const detail::Executor& built,
                                        opencl::Wait wait, std::shared_ptr<Engine>& engine,
                                        std::uint32_t long_depth = 0);

  const std::shared_ptr<Engine> engine_;
  const bool probes_plain_kernels_;  ///< False under `MLGO_PROBE=0`.
  std::mutex mutex_;
  std::map<std::string, std::optional<std::string>> outcomes_;
};

}  // namespace mlgo::gemm
