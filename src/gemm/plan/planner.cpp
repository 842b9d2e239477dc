#include "gemm/plan/planner.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/refuse.hpp"
#include "gemm/plan/fallbacks.hpp"
#include "gemm/plan/recorded_call.hpp"
#include "opencl/devices.hpp"
#include "types/block_element.hpp"

namespace mlgo::gemm {
namespace {

using detail::Executor;
using kernels::kSafeChoice;
using kernels::uses_ptx;
using opencl::Wait;

/// From decode to prefill: what one packed weight is expected to meet.
constexpr std::uint32_t kRowCounts[] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048};

RhsUse use_of(const Job& job) { return job.weights ? RhsUse::Constant : RhsUse::Changing; }

std::string describe(const Choice& choice) {
  return to_string(choice.config) + " with " + to_string(choice.launch);
}

std::string describe(const Choice& choice, const Job& job) {
  const Shape& shape = job.product.shape;
  return describe(choice) + to_string(Query{{}, job.product.types.dtype, shape, use_of(job)});
}

/// A kernel failed its probe, or a launch.
struct Distrusted : Error {
  explicit Distrusted(const std::string& reason) : Error(ErrorCode::Unsupported, reason) {}
};

}  // namespace

Planner::Planner(std::shared_ptr<Engine> engine)
    : engine_(std::move(engine)),
      selector_(opencl::identity_of(engine_->device)),
      probes_(engine_),
      recorder_(shapes::Recorder::from_environment()) {}

void Planner::require_runnable(const Choice& choice, const Types& types) const {
  if (const auto objection = kernels::why_unsupported(choice, {engine_->device, types})) {
    throw Error(ErrorCode::Unsupported, *objection);
  }
}

const char* Planner::why_forbidden(const Choice& choice, const Types& types) const {
  if (uses_ptx(choice.launch) && !engine_->allows_inline_ptx) return "inline PTX is turned off";
  const bool rounds = description_of(choice.launch.kernel).facts.rounds_operands;
  return rounds && !types.may_round ? "it rounds its operands, and full precision is asked for"
                                    : nullptr;
}

Choice Planner::first_taken(Choice leaf, const Types& types, const Attempt& attempt,
                            std::vector<std::string>& reasons) const {
  const Target target{engine_->device, types};
  const auto step_down = [&](const std::optional<Choice>& next, const std::string& reason) {
    if (!next) throw Error(ErrorCode::Unsupported, reason);
    engine_->log.warn("falling back from " + describe(leaf) + ", as " + reason);
    reasons.push_back(describe(leaf) + ": " + reason);
    leaf = *next;
  };
  for (;;) {
    if (const char* forbidden = why_forbidden(leaf, types)) {
      // The caller asked for this, so it needs no warning.
      const auto next = plainer_than(leaf, types);
      if (!next) throw Error(ErrorCode::Unsupported, forbidden);
      reasons.push_back(describe(leaf) + ": " + forbidden);
      leaf = *next;
    } else if (const auto objection = kernels::why_unsupported(leaf, target)) {
      step_down(nearest_supported(leaf, target), *objection);
    } else {
      try {
        attempt(leaf);
        return leaf;
      } catch (const GroupTooLarge& error) {
        auto next = with_smaller_group(leaf, target);
        while (next && kernels::tiling_of(*next, target).work_items() > error.limit) {
          next = with_smaller_group(*next, target);
        }
        step_down(next ? next : plainer_than(leaf, types), error.what());
      } catch (const opencl::BuildFailed& error) {
        step_down(plainer_than(leaf, types), error.what());
      } catch (const Distrusted& error) {
        step_down(plainer_than(leaf, types), error.what());
      }
    }
  }
}

selection::Selection Planner::select(const Shape& shape, const Types& types, RhsUse rhs,
                                     const Choice& reader, const Attempt& attempt) const {
  Choice taken;
  std::vector<std::string> reasons;
  const auto objection = [&](const Choice& leaf) -> std::optional<std::string> {
    try {
      taken = first_taken(leaf, types, attempt, reasons);
      return std::nullopt;
    } catch (const opencl::OutOfMemory&) {
      throw;
    } catch (const Error& error) {
      return error.what();
    }
  };

  selection::Selection selection = selector_.select(shape, types.dtype, rhs, objection);
  Explanation& explanation = selection.explanation;
  if (!selection.answered) {
    explanation.origin = "a built-in choice, as no tree had a leaf that could run";
    selection.fell_back = true;
    for (const Choice& choice : last_resorts(reader, types)) {
      const auto reason = objection(choice);
      selection.answered = !reason;
      if (!reason) break;
      reasons.push_back(describe(choice) + ": " + *reason);
    }
  }
  explanation.passed_over.insert(explanation.passed_over.end(), reasons.begin(), reasons.end());
  if (!selection.answered) {
    std::string message = "no kernel can run " + to_string(explanation.query);
    for (const std::string& reason : explanation.passed_over) message.append("\n  ").append(reason);
    throw Error(ErrorCode::Unsupported, message);
  }
  explanation.choice = taken;
  return selection;
}

ExecutorPointer Planner::trusted_executor(const Job& job, const Choice& choice, Wait wait) const {
  auto executor = std::make_shared<Executor>(engine_, job, choice, wait, strides_for(choice));
  if (const auto failure = probes_.failure(choice, *executor, wait)) throw Distrusted(*failure);
  return executor;
}

void Planner::probe(const Job& job, const Choice& choice) const {
  try {
    trusted_executor(job, choice, Wait::Yes);
  } catch (const opencl::OutOfMemory&) {
    throw;
  } catch (const Error& error) {
    throw Error(error.code(), "cannot run " + describe(choice) + ": " + error.what());
  }
}

bool Planner::reject(const Executor& executor, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  return rejections_.emplace(describe(executor.explanation.choice, executor.job()), reason).second;
}

ExecutorPointer Planner::plan(const Job& job, Wait wait) const {
  const Product& product = job.product;
  if (product.is_empty() || product.shape.k == 0) {
    return publish(
        std::make_shared<Executor>(engine_, job, kernels::kStandbyChoice, wait,
                                   Executor::Strides::AtLaunch),
        without_trees(job, kernels::kStandbyChoice, "no tree, as there is nothing to multiply"));
  }
  ExecutorPointer executor;
  selection::Selection selection =
      select(product.shape, product.types, use_of(job),
             job.weights ? job.weights->reader : kSafeChoice, [&](const Choice& choice) {
               // Nothing comes after the standby kernel, so it always gets another try.
               if (const std::lock_guard lock(mutex_); choice != kernels::kStandbyChoice) {
                 const auto rejected = rejections_.find(describe(choice, job));
                 if (rejected != rejections_.end()) throw Distrusted(rejected->second);
               }
               executor = trusted_executor(job, choice, wait);
             });
  if (selection.fell_back) {
    std::string message = "falling back to " + selection.explanation.origin;
    for (const std::string& reason : selection.explanation.passed_over) message += "\n  " + reason;
    engine_->log.warn(message);
  }
  if (job.weights && executor->packs_rhs()) {
    engine_->log.warn("weights kept as " + to_string(job.weights->format) +
                      " are being packed again on every call, as a leaf wants " +
                      to_string(kernels::rhs_format(selection.explanation.choice, product.types)) +
                      ". If the trees have changed, pack the weights anew");
  }
  return publish(std::move(executor), std::move(selection.explanation));
}

ExecutorPointer Planner::force(const Job& job, const Choice& choice) const {
  try {
    require_runnable(choice, job.product.types);
    if (const char* forbidden = why_forbidden(choice, job.product.types)) {
      throw Error(ErrorCode::Unsupported, forbidden);
    }
    if (job.product.shape.k == 0) return plan(job, Wait::Yes);
    // Whoever forces a plain kernel is testing it, and wants to see what it does.
    ExecutorPointer executor = probes_.is_needed(choice, job)
                                   ? trusted_executor(job, choice, Wait::Yes)
                                   : std::make_shared<Executor>(engine_, job, choice, Wait::Yes);
    executor->explanation = without_trees(job, choice, "forced by the caller");
    engine_->log.trace(executor->explanation);
    return executor;
  } catch (const opencl::OutOfMemory&) {
    throw;
  } catch (const Error& error) {
    throw Error(error.code(), "cannot run " + describe(choice) + ": " + error.what());
  }
}

ExecutorPointer Planner::stand_in(const Job& job) const {
  return publish(std::make_shared<Executor>(engine_, job, kernels::kStandbyChoice, Wait::Yes,
                                            Executor::Strides::AtLaunch),
                 without_trees(job, kernels::kStandbyChoice,
                               "the standby kernel, while the trees' choice is being built"));
}

Explanation Planner::without_trees(const Job& job, const Choice& choice, const char* origin) const {
  return {{engine_->device.ip, job.product.types.dtype, job.product.shape, use_of(job)},
          {},
          choice,
          origin};
}

ExecutorPointer Planner::publish(ExecutorPointer executor, Explanation explanation) const {
  if (recorder_) {
    executor->count_run = recorder_->counter(explanation.query.shape, traits_of(executor->job()));
  }
  engine_->log.trace(explanation);
  executor->explanation = std::move(explanation);
  return executor;
}

Explanation Planner::explain(const Shape& shape, DataType dtype, RhsUse rhs) const {
  const Types types = types::types_of(dtype);
  if (types.b->blocks) types::require_whole_blocks(*types.b, shape.k);
  return select(shape, types, types.has_blocks() ? RhsUse::Constant : rhs, kSafeChoice,
                [](const Choice&) {})
      .explanation;
}

WeightsLayout Planner::layout_for(const Problem& problem,
                                  const std::optional<Choice>& forced) const {
  const Types types = types_of(problem);
  refuse_unpacked_blocks(types);
  const Matrix b = rhs_of(problem);
  const bool has_none = problem.stack == 0 && (problem.batch == 0 || problem.outer_batch == 0);
  WeightsLayout layout{types.dtype, types.b, static_cast<std::uint32_t>(problem.k),
                       static_cast<std::uint32_t>(problem.n),
                       has_none             ? 0
                       : problem.stack != 0 ? static_cast<std::uint32_t>(problem.stack)
                                            : b.matrices.count()};
  if (b.elements != 0 && layout.matrices != b.matrices.count())
    refuse("a stack of weights cannot be packed with a batch stride of 0");
  const auto rhs_format = [&](const Choice& choice) { return kernels::rhs_format(choice, types); };
  const Attempt fits = [&](const Choice& choice) {
    require_room_for(layout.arranged(rhs_format(choice)), engine_->device);
  };

  std::vector<Choice> wanted;
  if (forced) {
    require_runnable(*forced, types);
    wanted.push_back(*forced);
  } else {
    for (const std::uint32_t m : kRowCounts) {
      wanted.push_back(select({m, layout.n, layout.k, problem.stack != 0 ? 1 : layout.matrices},
                              types, RhsUse::Constant, kSafeChoice, fits)
                           .explanation.choice);
    }
  }
  const auto votes = [&](const Choice& choice) {
    return std::count_if(wanted.begin(), wanted.end(), [&](const Choice& other) {
      return can_read(rhs_format(other), rhs_format(choice));
    });
  };
  const Choice& commonest = *std::max_element(
      wanted.begin(), wanted.end(),
      [&](const Choice& left, const Choice& right) { return votes(left) < votes(right); });
  layout.reader = kernels::portable_fallback_of(commonest, types);
  layout.format = rhs_format(commonest);
  if (static_cast<std::size_t>(votes(commonest)) != wanted.size()) {
    layout.has_plain_copy = layout.format.kind != PackFormat::Kind::Plain;
    engine_->log.warn(
        "the trees want one weight in several layouts. It is kept as " + to_string(layout.format) +
        (layout.has_plain_copy ? " with a second, plain copy" : "") +
        ", and leaves with another layout pack it on every call. Trees from `mlgo train` keep to "
        "one layout");
  }
  return layout;
}

std::vector<Choice> Planner::choices(const Types& types, RhsUse rhs) const {
  std::vector<Choice> result;
  for (Choice leaf : selector_.leaves(types.dtype, rhs)) {
    try {
      std::vector<std::string> reasons;
      leaf = first_taken(
          leaf, types, [](const Choice&) {}, reasons);
      if (std::find(result.begin(), result.end(), leaf) == result.end()) result.push_back(leaf);
    } catch (const Error& error) {
      engine_->log.warn("cannot run " + describe(leaf) + ": " + error.what());
    }
  }
  return result;
}

}  // namespace mlgo::gemm
