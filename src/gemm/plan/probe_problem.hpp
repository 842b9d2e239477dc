#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gemm/run/executor.hpp"
#include "types/stored_blocks.hpp"

namespace mlgo::gemm {

/// A small dense product that we run for ourselves, on a queue and in memory of our own. Its
/// elements are small whole numbers, so that every kernel has the exact sums.
class ProbeProblem {
 public:
  /// Takes the order and transposes of `like`.
  ProbeProblem(Engine& engine, const Problem& like, const Types& types, std::uint32_t k,
               kernels::TileSize size = {80, 80});

  const Problem& problem() const { return problem_; }
  /// With a changing B, unless that is block-quantised.
  Job job() const;
  cl_command_queue queue() const { return queue_(); }
  cl_mem b() const { return b_(); }

  /// Runs it to its end.
  void perform(detail::Executor& executor, const PackedRhs* weights = nullptr) const;
  /// Runs it on a C of other values, and compares every element. Returns the first that is wrong.
  std::optional<std::string> mismatch(detail::Executor& executor,
                                      const PackedRhs* weights = nullptr) const;

 private:
  cl::Buffer upload(const Engine& engine, const types::Element& element, std::size_t lines,
                    std::uint32_t seed) const;
  std::vector<float> exact_sums() const;

  Types types_;
  Problem problem_;
  cl::CommandQueue queue_;
  cl::Buffer a_;
  cl::Buffer b_;
  cl::Buffer c_;
  std::optional<types::StoredBlocks> blocks_;
  std::optional<PackedRhs> packed_blocks_;
  mutable std::vector<float> sums_;  ///< Row by row, once they are needed.
};

/// `choice` with K split in two if it may ever split, so that all its kernels run.
Choice always_splitting(Choice choice);

/// A K that takes `choice` through a few steps, the last of them short.
std::uint32_t probe_depth(const Choice& choice, const Target& target);

}  // namespace mlgo::gemm
