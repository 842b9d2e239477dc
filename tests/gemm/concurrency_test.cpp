#include <atomic>
#include <chrono>
#include <deque>
#include <future>
#include <thread>

#include "gemm/fixture.hpp"
#include "gemm/run/scratch.hpp"
#include "scratch_folder.hpp"

namespace mlgo::testing {
namespace {

using namespace std::chrono_literals;

/// An event that holds commands back. If the test is blocked, it opens by itself and fails it.
class Gate {
 public:
  Gate()
      : event_(cl::Context(shared_runtime().context(), true)),
        keeper_([this, opened = opened_.get_future()] {
          EXPECT_EQ(opened.wait_for(60s), std::future_status::ready) << "a call waited";
          event_.setStatus(CL_COMPLETE);
        }) {}
  ~Gate() { open(); }

  Events then(cl::Event& done) const { return {&event_(), 1, &done()}; }

  void open() {
    if (!keeper_.joinable()) return;
    opened_.set_value();
    keeper_.join();
  }

 private:
  cl::UserEvent event_;
  std::promise<void> opened_;
  std::thread keeper_;
};

bool is_complete(const cl::Event& event) {
  return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE;
}

Case seeded(unsigned seed, const Problem& problem = kSmall) {
  Case tried{problem};
  tried.seed = seed;
  return tried;
}

// No spy here: its lock would order the threads.
TEST(Threads, EightMultiplyWhileAnotherReloads) {
  const ScratchFolder folder;
  const std::string files[] = {folder.write("plain.mlgo", file_with(kPlainLeaf)),
                               folder.write("split.mlgo", file_with(kSplitLeaf))};
  Options options;
  options.mlgo_file = files[0];
  Runtime runtime(shared_runtime().context(), shared_runtime().device().id, options);
  const Plan common = runtime.plan(kSmall, choice_of(kSplitLeaf));

  std::atomic<int> working{8};
  const auto work = [&](unsigned id) {
    const cl::CommandQueue queue =
        id % 2 == 0 ? new_queue() : cl::CommandQueue(runtime.queue(), true);
    for (unsigned turn = 0; turn < 30; ++turn) {
      const Problem problem = turn % 3 == 0 ? Problem{1 + turn, 1 + id, 50} : kSmall;
      const Trial trial(runtime, seeded(100 * id + turn, problem));
      turn % 3 == 1 ? common.run(queue(), trial.operands)
                    : runtime.gemm(queue(), problem, trial.operands);
      queue.finish();
      EXPECT_TRUE(trial.is_right());
    }
    --working;
  };
  std::vector<std::thread> threads;
  for (unsigned id = 0; id < 8; ++id) threads.emplace_back(work, id);
  for (unsigned turn = 1; working > 0; ++turn) {
    runtime.load(files[turn % 2]);
    std::this_thread::sleep_for(1ms);
  }
  for (std::thread& thread : threads) thread.join();
}

using Queues = Watched;

TEST_F(Queues, OutOfOrderOnesHonourWaitListsAndOurOwnOrder) {
  const Runtime runtime = new_runtime(file_with(kSplitLeaf));
  const cl::CommandQueue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  std::deque<Trial> trials;
  for (unsigned seed = 0; seed < 12; ++seed) trials.emplace_back(runtime, seeded(seed));

  Gate gate;
  std::vector<cl::Event> done(trials.size());
  for (std::size_t i = 0; i < trials.size(); ++i) {
    runtime.gemm(queue(), kSmall, trials[i].operands, gate.then(done[i]));
  }
  queue.flush();
  // A launch that lacked its wait list would run now, ahead of what it needs.
  std::this_thread::sleep_for(100ms);
  EXPECT_FALSE(std::any_of(done.begin(), done.end(), is_complete));
  gate.open();
  for (std::size_t i = 0; i < trials.size(); ++i) {
    ASSERT_EQ(done[i].wait(), CL_SUCCESS);
    EXPECT_TRUE(trials[i].is_right());
  }
}

TEST_F(Queues, OutOfOrderScratchIsBoundedOnceTheRunsHaveEnded) {
  const Runtime runtime = new_runtime(file_with(kSplitLeaf));
  const cl::CommandQueue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  std::deque<Trial> trials;
  for (unsigned seed = 0; seed < 40; ++seed) trials.emplace_back(runtime, seeded(seed));
  const int operands = spy_.references()["MemObject"];

  Gate gate;
  std::vector<cl::Event> done(trials.size());
  for (std::size_t i = 0; i < trials.size(); ++i) {
    runtime.gemm(queue(), kSmall, trials[i].operands, gate.then(done[i]));
  }
  gate.open();
  ASSERT_EQ(cl::Event::waitForEvents(done), CL_SUCCESS);
  EXPECT_EQ(spy_.references()["MemObject"], operands + 16);

  const int allocations = spy_.calls("clCreateBuffer");
  for (const Trial& trial : trials) {
    EXPECT_TRUE(trial.is_right());
    runtime.gemm(queue(), kSmall, trial.operands);
    queue.finish();
  }
  EXPECT_EQ(spy_.calls("clCreateBuffer"), allocations);
}

TEST_F(Queues, ScratchIsLentAgainOnlyAfterARunThatCompleted) {
  const cl::CommandQueue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  for (const cl_int status : {CL_COMPLETE, CL_OUT_OF_RESOURCES}) {
    gemm::ScratchPool pool;
    gemm::ScratchPool::Loan loan = pool.borrow(queue());
    cl::UserEvent end(cl::Context(shared_.context(), true));
    end.setStatus(status);
    loan.front().last_use = end;
    pool.give_back(std::move(loan));
    EXPECT_EQ(pool.borrow(queue()).front().last_use() == end(), status == CL_COMPLETE);
  }
}

TEST_F(Queues, OnePlanRunsOnTwoWithNoSharedScratchAndNoWaiting) {
  const Runtime runtime = new_runtime();
  const Plan plan = runtime.plan(kSmall, choice_of(kSplitLeaf));
  const cl::CommandQueue queues[] = {new_queue(), new_queue()};
  const Trial trials[] = {{runtime, seeded(1)}, {runtime, seeded(2)}};

  Gate gate;
  cl::Event done[2];
  cl_mem partial_sums[2];
  for (int i = 0; i < 2; ++i) {
    plan.run(queues[i](), trials[i].operands, gate.then(done[i]));
    partial_sums[i] = spy_.take_launches().back().buffers.front();
  }
  EXPECT_NE(partial_sums[0], partial_sums[1]);
  EXPECT_EQ(spy_.calls("clFinish"), 0);
  gate.open();
  for (int i = 0; i < 2; ++i) {
    ASSERT_EQ(done[i].wait(), CL_SUCCESS);
    EXPECT_TRUE(trials[i].is_right());
  }
}

TEST_F(Queues, AProductWaitsForPackingOnAnother) {
  const Runtime runtime = new_runtime(file_with(kPanelsLeaf));
  const cl::CommandQueue other = new_queue();
  Trial trial(runtime, {kSmall});
  runtime.plan(kSmall);

  Gate gate;
  cl::Event packed;
  cl::Event done;
  const PackedRhs weights = runtime.pack(other(), kSmall, trial.operands.b, gate.then(packed));
  trial.operands.packed_b = &weights;
  runtime.gemm(runtime.queue(), kSmall, trial.operands, {nullptr, 0, &done()});
  clFlush(runtime.queue());
  std::this_thread::sleep_for(100ms);
  EXPECT_FALSE(is_complete(done));
  gate.open();
  EXPECT_TRUE(trial.is_right());
}

}  // namespace
}  // namespace mlgo::testing
