#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "gemm/plan/probes.hpp"
#include "gemm/run/executor.hpp"
#include "selection/selector.hpp"
#include "shapes/recorder.hpp"

namespace mlgo::gemm {

using ExecutorPointer = std::shared_ptr<detail::Executor>;

/// Asks the trees, and takes the first answer that can be built. Thread-safe.
class Planner {
 public:
  explicit Planner(std::shared_ptr<Engine> engine);

  selection::Selector& selector() { return selector_; }

  ExecutorPointer plan(const Job& job, opencl::Wait wait) const;
  /// Throws rather than falls back.
  ExecutorPointer force(const Job& job, const Choice& choice) const;
  /// With the standby kernel, for as long as `plan` would have to wait.
  ExecutorPointer stand_in(const Job& job) const;

  /// Runs the probes that `plan` would, so that no later call has to. Throws if one fails.
  void probe(const Job& job, const Choice& choice) const;
  /// Later plans for its shape pass over its choice. False if they did already.
  bool reject(const detail::Executor& executor, const std::string& reason);

  /// Builds nothing, so it cannot know of a leaf that fails to build.
  Explanation explain(const Shape& shape, DataType dtype, RhsUse rhs) const;

  /// The layout in which the trees would have the B of `problem`, whatever M turns out to be.
  WeightsLayout layout_for(const Problem& problem, const std::optional<Choice>& forced) const;

  /// The distinct choices that the trees in use can lead to and that the device may run.
  std::vector<Choice> choices(const Types& types, RhsUse rhs) const;

 private:
  using Attempt = std::function<void(const Choice&)>;

  /// `attempt` throws an Error to turn a choice down. `reader` is the first of the last resorts.
  selection::Selection select(const Shape& shape, const Types& types, RhsUse rhs,
                              const Choice& reader, const Attempt& attempt) const;
  /// The leaf, or the first of its own fallbacks that `attempt` takes. Throws if there is none.
  Choice first_taken(Choice leaf, const Types& types, const Attempt& attempt,
                     std::vector<std::string>& reasons) const;
  /// Built and probed.
  ExecutorPointer trusted_executor(const Job& job, const Choice& choice, opencl::Wait wait) const;
  /// Why the caller has ruled out a choice; else null.
  const char* why_forbidden(const Choice& choice, const Types& types) const;
  void require_runnable(const Choice& choice, const Types& types) const;
  ExecutorPointer publish(ExecutorPointer executor, Explanation explanation) const;
  Explanation without_trees(const Job& job, const Choice& choice, const char* origin) const;

  const std::shared_ptr<Engine> engine_;
  selection::Selector selector_;
  mutable Probes probes_;
  const std::shared_ptr<shapes::Recorder> recorder_;
  mutable std::mutex mutex_;
  std::map<std::string, std::string> rejections_;  ///< The reason for each choice and shape.
};

}  // namespace mlgo::gemm
