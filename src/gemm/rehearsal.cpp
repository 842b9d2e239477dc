#include "gemm/rehearsal.hpp"

#include <vector>

#include "gemm/tiling.hpp"

namespace mlgo::gemm {
namespace {

/// A queue, and zeros enough for the operands of a dense problem.
struct Stage {
  Stage(const Engine& engine, const Problem& problem) : queue(engine.make_queue()) {
    const std::size_t sizes[] = {problem.m * problem.k, problem.k * problem.n,
                                 problem.m * problem.n};
    for (const std::size_t size : sizes) {
      const std::vector<float> zeros(size);
      const std::size_t bytes = size * sizeof(float);
      const cl::Buffer& buffer = buffers.emplace_back(make_buffer(engine.context, bytes));
      opencl::check(queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, zeros.data()),
                    "clEnqueueWriteBuffer");
    }
  }

  void perform(detail::Executor& executor, const PackedRhs* weights) const {
    Operands operands{buffers[0](), buffers[1](), buffers[2]()};
    operands.packed_b = weights;
    executor.run(queue(), operands, {});
    opencl::check(queue.finish(), "clFinish");
  }

  cl::CommandQueue queue;
  std::vector<cl::Buffer> buffers;
};

}  // namespace

void rehearse(Engine& engine, const Planner& planner, const Problem& like, const Choice& choice,
              RhsUse rhs) {
  // Two steps of K and a fixed split make sure that `combine` runs, with the same program.
  Choice splitting = choice;
  if (choice.launch.balance) splitting.launch.split_k = 2;
  splitting.launch.balance = false;
  const std::size_t side = 4 * choice.config.m0;
  Problem problem{side, side, 2 * tiling_of(choice, engine.device).depth, 1, like.dtype, like.order};
  problem.a.transposed = like.a.transposed;
  problem.b.transposed = like.b.transposed;
  problem.c.transposed = like.c.transposed;

  const Stage stage(engine, problem);
  if (rhs == RhsUse::Changing) {
    return stage.perform(*planner.force(job_of(problem, nullptr), splitting), nullptr);
  }
  const WeightsLayout layout = planner.layout_for(problem, choice);
  const PackedRhs weights =
      detail::PackedWeights::pack(engine, layout, stage.queue(), problem, stage.buffers[1](), {});
  stage.perform(*planner.force(job_of(problem, &layout), splitting), &weights);
}

void rehearse_standby(const std::shared_ptr<Engine>& engine) {
  const Problem problem{1, 1, 1};
  detail::Executor standby(engine, job_of(problem, nullptr), standby_choice(), opencl::Wait::Yes,
                           detail::Executor::Strides::AtLaunch);
  Stage(*engine, problem).perform(standby, nullptr);
}

}  // namespace mlgo::gemm
