#include "gemm/plan/probes.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/environment.hpp"
#include "base/text.hpp"
#include "gemm/plan/probe_problem.hpp"
#include "mlgo/error.hpp"

namespace mlgo::gemm {
namespace {

/// A problem whose operands lie as the job's do.
Problem with_layouts_of(const Job& job) {
  Problem like;
  like.a.transposed = !job.product.a.along_k;
  like.b.transposed = job.weights ? job.weights->was_transposed : job.product.b.along_k;
  return like;
}

/// With the multiplying kernel's program, this decides all that a probe runs.
std::string name_of_probe(const Choice& choice, const Job& job) {
  const Problem like = with_layouts_of(job);
  return join({to_string(choice.config), to_string(choice.launch),
               like.a.transposed ? "A transposed" : "A", like.b.transposed ? "B transposed" : "B",
               job.weights ? to_string(job.weights->format) : "changing"});
}

/// A whole tile, so that every work-item has sums, and then an edge.
std::uint32_t probe_side(std::uint32_t tile) {
  constexpr std::uint32_t kLargestTile = 256;
  return round_up(std::min(tile, kLargestTile), 16U) + 16;
}

/// llvmpipe silently ends a work-item's loops after 65,535 turns in all, which only a probe as long
/// as the job can show. Returns such a K, or 0 where none is needed.
std::uint32_t long_depth_for(const Job& job, const Device& device) {
  std::uint32_t depth = 256;
  if (job.product.shape.k <= depth || !starts_with(device.name, "llvmpipe")) return 0;
  while (depth < job.product.shape.k) depth *= 2;
  return depth;
}

std::optional<std::string> mismatch_in(const std::shared_ptr<Engine>& engine,
                                       const ProbeProblem& small, const Choice& choice,
                                       const Job& like, detail::Executor::Strides strides) {
  Job job = small.job();
  std::optional<PackedRhs> weights;
  if (like.weights && !job.weights) {
    WeightsLayout layout = *like.weights;
    layout.k = job.product.shape.k;
    layout.n = job.product.shape.n;
    layout.matrices = 1;
    weights.emplace(detail::PackedWeights::pack(*engine, layout, small.queue(), small.problem(),
                                                small.b(), {}));
    job = job_of(small.problem(), &layout);
  }
  job.product.types = like.product.types;
  detail::Executor executor(engine, job, choice, opencl::Wait::Yes, strides);
  return small.mismatch(executor, weights ? &*weights : nullptr);
}

/// A kernel that faults takes its context along, so untried PTX gets one of its own. That is slow
/// to make, and Hopper is where our PTX is tested.
std::shared_ptr<Engine> engine_for(const Choice& choice, const std::shared_ptr<Engine>& callers) {
  if (!kernels::uses_ptx(choice.launch) || callers->device.compute_capability == 90) return callers;
  try {
    return callers->in_new_context();
  } catch (const Error& error) {
    callers->log.warn(std::string("probing in the caller's context, as ") + error.what());
    return callers;
  }
}

}  // namespace

Probes::Probes(std::shared_ptr<Engine> engine)
    : engine_(std::move(engine)), probes_plain_kernels_(environment("MLGO_PROBE") != "0") {}

bool Probes::is_needed(const Choice& choice, const Job& job) const {
  return kernels::uses_ptx(choice.launch) || long_depth_for(job, engine_->device) != 0;
}

std::optional<std::string> Probes::failure(const Choice& choice, const detail::Executor& built,
                                           opencl::Wait wait) {
  const bool uses_ptx = kernels::uses_ptx(choice.launch);
  if ((!uses_ptx && !probes_plain_kernels_) || built.job().product.is_empty()) return std::nullopt;
  std::shared_ptr<Engine> engine;
  // A split K and a whole one reach C by different code.
  Choice unsplit = choice;
  unsplit.launch.balance = false;
  unsplit.launch.split_k = 0;
  if (auto reason = remembered(unsplit, built, wait, engine)) return reason;
  if (const std::uint32_t depth = long_depth_for(built.job(), engine_->device)) {
    if (auto reason = remembered(unsplit, built, wait, engine, depth)) {
      return *reason + ". llvmpipe cuts long loops short";
    }
  }
  if (choice.launch.balance && description_of(choice.launch.kernel).facts.has_two_forms()) {
    if (auto reason = remembered(choice, built, wait, engine)) return reason;
  }
  const Choice split = always_splitting(choice);
  if (split.launch.split_k <= 1 || !(uses_ptx || built.splits_k())) return std::nullopt;
  return remembered(split, built, wait, engine);
}

std::optional<std::string> Probes::remembered(const Choice& choice, const detail::Executor& built,
                                              opencl::Wait wait, std::shared_ptr<Engine>& engine,
                                              std::uint32_t long_depth) {
  const std::string name = name_of_probe(choice, built.job()) + ", " + std::to_string(long_depth);
  const std::string key = built.program().options + name;
  std::unique_lock lock(mutex_);
  if (const auto known = outcomes_.find(key); known != outcomes_.end()) return known->second;
  // Two threads may both probe. That costs less than making all others wait.
  lock.unlock();
  std::optional<std::string> outcome;
  if (!engine_->programs.has_passed(built.program(), name)) {
    if (wait == opencl::Wait::No) throw opencl::NotBuilt();
    if (!engine) engine = engine_for(choice, engine_);
    outcome = probe(choice, built, engine, long_depth);
    engine_->programs.note_check(built.program(), name, !outcome);
  }
  // Nothing comes after the standby kernel, so a passing fault must not end it for good.
  if (outcome && choice == kernels::kStandbyChoice) return outcome;
  lock.lock();
  return outcomes_[key] = outcome;
}

std::optional<std::string> Probes::probe(const Choice& choice, const detail::Executor& built,
                                         const std::shared_ptr<Engine>& engine,
                                         std::uint32_t long_depth) const {
  const Job& job = built.job();
  const Types& types = job.product.types;
  // Some drivers compile again for each size of group.
  Choice fitted = choice;
  fitted.launch.lws = built.lws();
  const Target target{engine_->device, types};
  const Tiling tiling = kernels::tiling_of(fitted, target);
  const auto mismatch = [&](std::uint32_t k, kernels::TileSize size) {
    const ProbeProblem small(*engine, with_layouts_of(job), types, k, size);
    const auto place = mismatch_in(engine, small, fitted, job, strides_for(choice));
    return place ? std::optional("its probe gave a wrong result " + *place) : std::nullopt;
  };
  try {
    if (long_depth != 0) return mismatch(long_depth, {tiling.rows + 1, tiling.columns + 1});
    if (fitted.launch.balance) {
      // Narrow tiles, and so many that a persistent group takes a second.
      const std::uint32_t tiles = engine_->device.compute_units + 1;
      return mismatch(tiling.depth, {tiles * tiling.rows, 16});
    }
    // Odd rows are copied and written by other instructions than aligned ones.
    for (const std::uint32_t less : {0U, 1U}) {
      auto reason = mismatch(probe_depth(fitted, target) - less,
                             {probe_side(tiling.rows) - less, probe_side(tiling.columns) - less});
      if (reason) return reason;
    }
    return std::nullopt;
  } catch (const opencl::OutOfMemory&) {
    throw;
  } catch (const Error& error) {
    return std::string("its probe failed: ") + error.what();
  }
}

}  // namespace mlgo::gemm
