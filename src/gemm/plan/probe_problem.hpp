#pragma once

#include <cstdint>
#include <vector>

#include "gemm/run/executor.hpp"

namespace mlgo::gemm {

/// A small dense product that we run for ourselves, on a queue and in memory of our own. Its
/// elements are −1, 0 and 1, so that every data type has the exact result.
class ProbeProblem {
 public:
  static constexpr std::uint32_t kAlignedSide = 80;

  /// Takes the data type, order and transposes of `like`. `side` is M and N, and no multiple of 3.
  ProbeProblem(const Engine& engine, const Problem& like, std::uint32_t k,
               std::uint32_t side = kAlignedSide);

  const Problem& problem() const { return problem_; }
  cl_command_queue queue() const { return queue_(); }
  cl_mem b() const { return b_(); }

  /// Runs it to its end.
  void perform(detail::Executor& executor, const PackedRhs* weights = nullptr) const;
  bool has_right_result() const;

 private:
  cl::Buffer upload(const Engine& engine, std::size_t count, std::uint32_t seed) const;

  Problem problem_;
  cl::CommandQueue queue_;
  cl::Buffer a_;
  cl::Buffer b_;
  cl::Buffer c_;
};

/// `choice` with K split in two if it may ever split, so that all its kernels run.
Choice always_splitting(Choice choice);

/// A K that takes `choice` through a few steps, the last of them short.
std::uint32_t probe_depth(const Choice& choice, const Target& target);

}  // namespace mlgo::gemm
