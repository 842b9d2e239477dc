#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "gemm/plan/recorded_call.hpp"

// Runs a recorded call again, on operands of our own. They hold small whole numbers, so every
// kernel gives the very same result. Each row here has its data type and RHS use.
namespace mlgo::gemm {

/// Copies of the row's packed weights. None if its RHS changes.
std::vector<PackedRhs> replay_weights(const Runtime& runtime, cl_command_queue queue,
                                      const shapes::Counted& entry, std::size_t copies = 1);

/// Its runs are never recorded.
Plan replay_plan(const Runtime& runtime, const shapes::Counted& entry,
                 const std::vector<PackedRhs>& weights, const std::optional<Choice>& forced = {});

class Replay {
 public:
  /// Runs go through the copies of B in turn: those in `weights`, or else `copies` of its own.
  Replay(const Runtime& runtime, cl_command_queue queue, const shapes::Counted& entry,
         std::vector<PackedRhs> weights, std::size_t copies = 1);

  /// Does not wait.
  void run(const Plan& plan, std::size_t turn) const;
  /// Runs it once, and gives C, or the first million of its values.
  std::vector<double> result(const Plan& plan) const;

 private:
  cl::CommandQueue queue_;
  std::vector<PackedRhs> weights_;
  std::size_t copies_;
  Product product_;
  Types types_;              ///< With A and B as the caller gives them.
  std::size_t b_pitch_ = 0;  ///< From one copy to the next, in elements.
  cl::Buffer a_;
  cl::Buffer b_;
  cl::Buffer c_;
  cl::Buffer indices_;
};

}  // namespace mlgo::gemm
