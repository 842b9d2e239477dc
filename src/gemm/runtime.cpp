#include "mlgo/runtime.hpp"

#include <utility>

#include "base/environment.hpp"
#include "base/refuse.hpp"
#include "gemm/background.hpp"
#include "gemm/learned_trees.hpp"
#include "gemm/plan/plan_cache.hpp"
#include "gemm/plan/precompile.hpp"
#include "gemm/plan/recorded_call.hpp"
#include "gemm/plan/warm_up.hpp"
#include "gemm/run/block_weights.hpp"
#include "gemm/saved/transfer.hpp"
#include "mlgo/error.hpp"
#include "mlgo/heuristics.hpp"
#include "opencl/devices.hpp"
#include "shapes/reader.hpp"

namespace mlgo {

using gemm::ExecutorPointer;
using gemm::PlanCache;
using opencl::Wait;

struct Runtime::State {
  State(cl::Context context, Device device, const Options& options)
      : engine(std::make_shared<gemm::Engine>(std::move(context), std::move(device), options)),
        queue(engine->make_queue()),
        planner(engine) {
    for (const std::string& warning :
         gemm::use_installed_trees(planner.selector(), engine->device)) {
      engine->log.warn(warning);
    }
    const std::string file =
        options.mlgo_file.empty() ? environment("MLGO_FILE") : options.mlgo_file;
    if (!file.empty()) use(Heuristics::load(file), file);
    if (!options.wait_for_builds) {
      // Each costs a build, so the standby kernels of other types wait for their first use.
      for (const DataType dtype : {DataType::F32, DataType::F16, DataType::QASYMM8}) {
        gemm::warm_up_standby(engine, types::types_of(dtype));
      }
      gemm::warm_up_standby(engine, types::types_of(DataType::QASYMM8, ElementType::QASYMM8));
      builder.emplace();
    }
  }

  void use(const Heuristics& heuristics, const std::string& name) {
    for (const std::string& warning :
         gemm::use_trees(planner.selector(), heuristics, name, engine->device)) {
      engine->log.warn(warning);
    }
  }

  ExecutorPointer plan(const gemm::Job& job, const std::optional<Choice>& forced) const {
    return forced ? planner.force(job, *forced) : planner.plan(job, Wait::Yes);
  }

  ExecutorPointer remembered_plan(const Problem& problem, const gemm::WeightsLayout* weights) {
    const PlanCache::Key key = PlanCache::key_of(problem, weights, planner.selector().generation());
    if (ExecutorPointer known = plans.find(key)) return known;
    const gemm::Job job = gemm::job_of(problem, weights);
    ExecutorPointer executor;
    try {
      executor = planner.plan(job, builder ? Wait::No : Wait::Yes);
    } catch (const opencl::NotBuilt&) {
      return stand_in(key, problem, job);
    }
    plans.put(key, executor);
    return executor;
  }

  /// Serves `key` with the standby kernel until the chosen one is built.
  ExecutorPointer stand_in(const PlanCache::Key& key, const Problem& problem,
                           const gemm::Job& job) {
    ExecutorPointer executor;
    try {
      executor = planner.stand_in(job);
    } catch (const Error& error) {
      engine->log.warn(std::string("waiting for a build after all, as ") + error.what());
      executor = planner.plan(job, Wait::Yes);
    }
    plans.put(key, executor);
    builder->submit([this, key, problem, job] {
      try {
        const ExecutorPointer chosen = planner.plan(job, Wait::Yes);
        const Explanation& explanation = chosen->explanation;
        gemm::warm_up(*engine, planner, problem,
                      gemm::types_of(problem, job.weights ? job.weights->element : nullptr),
                      explanation.choice, explanation.query.rhs);
        plans.put(key, chosen);
      } catch (const std::exception& error) {
        engine->log.warn(std::string("the standby kernel stays in use, as ") + error.what());
      }
    });
    return executor;
  }

  const std::shared_ptr<gemm::Engine> engine;
  const cl::CommandQueue queue;
  gemm::Planner planner;
  PlanCache plans;
  std::optional<gemm::Background> builder;  ///< Last, so that it stops before the rest goes.
};

Runtime::Runtime(const Options& options) {
  Device device = opencl::find_device(
      options.device, [&](const std::string& line) { gemm::Log(options.log).warn(line); });
  cl_int status = CL_SUCCESS;
  cl::Context context(clCreateContext(nullptr, 1, &device.id, nullptr, nullptr, &status));
  opencl::check(status, "clCreateContext");
  state_ = std::make_shared<State>(std::move(context), std::move(device), options);
}

Runtime::Runtime(cl_context context, cl_device_id device, const Options& options) {
  if (context == nullptr || device == nullptr) {
    throw Error(ErrorCode::InvalidArgument,
                context == nullptr ? "the context is null" : "the device is null");
  }
  state_ =
      std::make_shared<State>(cl::Context(context, true), opencl::describe_device(device), options);
}

const Device& Runtime::device() const { return state_->engine->device; }
cl_context Runtime::context() const { return state_->engine->context(); }
cl_command_queue Runtime::queue() const { return state_->queue(); }

void Runtime::load(const std::string& mlgo_file) { load(Heuristics::load(mlgo_file), mlgo_file); }

void Runtime::load(const Heuristics& heuristics, const std::string& name) {
  state_->use(heuristics, name);
}

void Runtime::gemm(cl_command_queue queue, std::size_t m, std::size_t n, std::size_t k, Buffer a,
                   Buffer b, Buffer c) const {
  gemm(queue, Problem{m, n, k}, Operands{a, b, c});
}

void Runtime::gemm(cl_command_queue queue, const Problem& problem, const Operands& operands,
                   const Events& events) const {
  const gemm::WeightsLayout* weights = operands.packed_b != nullptr
                                           ? &detail::PackedWeights::of(*operands.packed_b).layout
                                           : nullptr;
  for (;;) {
    const ExecutorPointer executor = state_->remembered_plan(problem, weights);
    try {
      return executor->run(queue, operands, events);
    } catch (const gemm::LaunchFailed& failure) {
      const bool is_new = state_->planner.reject(*executor, failure.what());
      state_->plans.erase(
          PlanCache::key_of(problem, weights, state_->planner.selector().generation()));
      // The caller's workspace was sized for this plan, and its first steps may be using it.
      if (!is_new || failure.has_written || operands.workspace != nullptr) throw;
    }
  }
}

Plan Runtime::plan(const Problem& problem, const std::optional<Choice>& forced) const {
  return Plan(state_->plan(gemm::job_of(problem, nullptr), forced));
}

Plan Runtime::plan(const Problem& problem, const PackedRhs& weights,
                   const std::optional<Choice>& forced) const {
  const gemm::WeightsLayout& layout = detail::PackedWeights::of(weights).layout;
  return Plan(state_->plan(gemm::job_of(problem, &layout), forced));
}

PackedRhs Runtime::pack(cl_command_queue queue, const Problem& problem, Buffer b,
                        const Events& events, const std::optional<Choice>& forced) const {
  return detail::PackedWeights::pack(*state_->engine, state_->planner.layout_for(problem, forced),
                                     queue, problem, b, events);
}

PackedRhs Runtime::pack_blocks(cl_command_queue queue, const BlockWeights& weights,
                               const void* data, std::size_t bytes, Buffer into) const {
  return gemm::pack_blocks(*state_->engine, queue, weights, data, bytes, into);
}

PackedRhs Runtime::packed_blocks_at(const BlockWeights& weights, Buffer at) const {
  return gemm::packed_blocks_at(*state_->engine, weights, at);
}

void Runtime::unpack_blocks(cl_command_queue queue, const PackedRhs& weights, void* data,
                            std::size_t bytes) const {
  gemm::unpack_blocks(*state_->engine, queue, weights, data, bytes);
}

void Runtime::save_packed(cl_command_queue queue, const PackedRhs& weights, void* data,
                          std::size_t bytes) const {
  gemm::save_weights(*this, queue, weights, gemm::saved_header_of(weights), data, bytes);
}

PackedRhs Runtime::load_packed(cl_command_queue queue, const void* data, std::size_t bytes) const {
  if (data == nullptr && bytes != 0) refuse("the saved weights' data is null");
  return gemm::load_weights(*this, queue,
                            gemm::parse_saved({static_cast<const char*>(data), bytes}));
}

Explanation Runtime::explain(const Shape& shape, DataType dtype, RhsUse rhs) const {
  return state_->planner.explain(shape, dtype, rhs);
}

std::size_t Runtime::precompile(const Problem& like) const {
  const gemm::Types types = gemm::types_of(like);
  std::size_t built = 0;
  for (const RhsUse rhs : {RhsUse::Constant, RhsUse::Changing}) {
    if (types.has_blocks() && rhs == RhsUse::Changing) continue;
    for (const Choice& choice : state_->planner.choices(types, rhs)) {
      try {
        gemm::warm_up(*state_->engine, state_->planner, like, types, choice, rhs);
        ++built;
      } catch (const opencl::OutOfMemory&) {
        throw;
      } catch (const Error& error) {
        state_->engine->log.warn(error.what());
      }
    }
  }
  gemm::warm_up_standby(state_->engine, types);
  return built;
}

std::size_t Runtime::precompile_shapes(const std::string& file, DataType dtype) const {
  opencl::refuse_if_forked();
  const auto [table, warnings] = shapes::load({file});
  for (const std::string& warning : warnings) state_->engine->log.warn(warning);
  const std::vector<shapes::Counted> calls = gemm::completed(table.entries(), dtype);
  gemm::precompile_calls(*this, *state_->engine, calls);
  return calls.size();
}

}  // namespace mlgo
