#include "gemm/plan/precompile.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <tuple>

#include "gemm/plan/replay.hpp"
#include "gemm/run/executor.hpp"

namespace mlgo::gemm {
namespace {

// PoCL finishes compiling a kernel at its first launch, and again for each work-group size, and
// once more for a grid that has this many work-items along any dimension, or an offset.
constexpr std::size_t kLargeGrid = 65535;

using LaunchKind = std::tuple<cl_program, std::string, Step::Range, bool, bool>;

std::set<LaunchKind> launch_kinds_of(const Plan& plan) {
  std::set<LaunchKind> kinds;
  for (const Step* step : detail::Executor::of(plan).steps()) {
    const bool has_offsets =
        step->most_groups != 0 && step->global[0] / step->local[0] > step->most_groups;
    kinds.emplace(step->kernel.getInfo<CL_KERNEL_PROGRAM>()(),
                  step->kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(), step->local,
                  std::max(step->global[0], step->global[1]) >= kLargeGrid, has_offsets);
  }
  return kinds;
}

/// Equal for calls that can share their packed weights.
shapes::Call weights_key(const shapes::Counted& entry) {
  return {{0, entry.shape.n, entry.shape.k, recorded_matrices(entry)}, entry.traits};
}

/// Plans every call, which builds its programs, and runs those that launch something new.
class Precompiler {
 public:
  Precompiler(const Runtime& runtime, const Engine& engine)
      : runtime_(runtime), queue_(engine.make_queue()) {}

  void prepare(const shapes::Counted& entry) {
    if (packed_for_ != weights_key(entry)) {
      packed_for_.reset();
      weights_.clear();  // First, since both may not fit.
      weights_ = replay_weights(runtime_, queue_(), entry);
      packed_for_ = weights_key(entry);
    }
    const Plan plan = replay_plan(runtime_, entry, weights_);
    std::set<LaunchKind> kinds = launch_kinds_of(plan);
    if (!std::includes(launched_.begin(), launched_.end(), kinds.begin(), kinds.end())) {
      Replay(runtime_, queue_(), entry, weights_).run(plan, 0);
      launched_.merge(kinds);
    }
    opencl::check(queue_.finish(), "clFinish");
  }

 private:
  const Runtime& runtime_;
  const cl::CommandQueue queue_;
  std::optional<shapes::Call> packed_for_;
  std::vector<PackedRhs> weights_;
  std::set<LaunchKind> launched_;
};

}  // namespace

void precompile_calls(const Runtime& runtime, const Engine& engine,
                      std::vector<shapes::Counted> entries) {
  // The smallest of each kind come first, and so are the ones that run.
  std::sort(entries.begin(), entries.end(), [](const auto& left, const auto& right) {
    return std::pair(weights_key(left), left.shape.m) <
           std::pair(weights_key(right), right.shape.m);
  });
  Precompiler precompiler(runtime, engine);
  std::optional<Error> first_failure;
  std::size_t failures = 0;
  for (const shapes::Counted& entry : entries) {
    try {
      precompiler.prepare(entry);
    } catch (const Error& error) {
      if (++failures > 1) continue;
      first_failure.emplace(error.code(), shapes::name_of(entry.shape) + " (" +
                                              name_of(entry.traits) + "): " + error.what());
    }
  }
  if (!first_failure) return;
  throw Error(first_failure->code(),
              std::to_string(failures) + " of " + std::to_string(entries.size()) +
                  " calls cannot be precompiled, such as " + first_failure->what());
}

}  // namespace mlgo::gemm
