// What the host pays for a query, and for a repeated call beside a bare enqueue of its kernel.
// MLGO_DEVICE and MLGO_FILE choose the device and the trees.

#include <fmt/core.h>

#include <cstdlib>
#include <new>

#include "gemm/run/executor.hpp"
#include "heuristics/document.hpp"
#include "measurements/combine.hpp"
#include "selection/tree_file.hpp"
#include "tuning/measure/opencl_testbed.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

// Out of line, or GCC takes `free` after `new` for a mismatch.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size == 0 ? 1 : size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace mlgo {
namespace {

using measurements::median;
using tuning::Operand;
using tuning::wall_seconds;

void time_queries() {
  constexpr std::uint32_t kQueries = 1'000'000;
  for (const selection::TreeFile& file : selection::shipped_files()) {
    const Index index = file.outline().indexes.front();
    const Heuristics trees = heuristics::Document::seal(file.document(index.dtype));
    Query query{index.ip, index.dtype, {}, index.rhs};
    std::uint32_t answers = 0;
    const std::size_t before = allocations;
    const double start = wall_seconds();
    for (std::uint32_t i = 0; i < kQueries; ++i) {
      query.shape = {1 + i % 2039, 1 + i * 31 % 4093, 1 + i * 17 % 4091};
      answers += trees.choose(query) ? 1 : 0;
    }
    const double seconds = wall_seconds() - start;
    const std::size_t allocated = allocations - before;
    fmt::print("{}: {} answers, {:.0f} ns each, {} allocations\n", file.name(), answers,
               seconds * 1e9 / kQueries, allocated);
  }
}

struct Way {
  const char* name;
  tuning::Call call;
  std::vector<double> return_us{};  ///< Until the last call has returned.
  std::vector<double> finish_us{};  ///< To the end of the queue.
  std::size_t allocated = 0;
};

void compare(tuning::Testbed& testbed, std::vector<Way> ways, const tuning::Reference& reference) {
  constexpr int kRounds = 301;
  constexpr int kCalls = 100;
  for (const Way& way : ways) {
    if (const auto mismatch = testbed.check(way.call, reference).mismatch) {
      throw Error(ErrorCode::OpenCL, std::string(way.name) + " is wrong " + *mismatch);
    }
  }
  for (int round = 0; round < kRounds; ++round) {
    for (Way& way : ways) {
      const std::size_t before = allocations;
      const double start = wall_seconds();
      for (int i = 0; i < kCalls; ++i) way.call(0);
      const double returned = wall_seconds();
      way.allocated += allocations - before;
      testbed.finish();
      way.finish_us.push_back((wall_seconds() - start) * 1e6 / kCalls);
      way.return_us.push_back((returned - start) * 1e6 / kCalls);
    }
  }
  fmt::print("{:<16}{:>14}{:>7}{:>14}{:>7}{:>13}\n", "", "us to return", "ratio", "us to finish",
             "ratio", "allocations");
  for (const Way& way : ways) {
    fmt::print("{:<16}{:>14.2f}{:>7.2f}{:>14.2f}{:>7.2f}{:>13.2f}\n", way.name,
               median(way.return_us), median(way.return_us) / median(ways[0].return_us),
               median(way.finish_us), median(way.finish_us) / median(ways[0].finish_us),
               static_cast<double>(way.allocated) / (kRounds * kCalls));
  }
}

void time_calls(const Runtime& runtime, RhsUse rhs) {
  const tuning::Workload workload{{32, 32, 32}};
  const Problem problem = workload.problem();
  tuning::OpenClTestbed testbed(runtime, workload.dtype);
  testbed.reserve(workload);
  Operands operands{testbed.buffer(Operand::A), testbed.buffer(Operand::B),
                    testbed.buffer(Operand::C)};
  std::vector<PackedRhs> weights;
  if (rhs == RhsUse::Constant) {
    weights = testbed.pack(workload);
    operands.packed_b = &weights.front();
  }
  const Plan plan =
      weights.empty() ? runtime.plan(problem) : runtime.plan(problem, weights.front());
  cl_command_queue queue = runtime.queue();
  plan.run(queue, operands);  // Sets the arguments that the bare enqueue relies on.
  const gemm::Step& step = *detail::Executor::of(plan).last_product();

  const Choice& choice = plan.explanation().choice;
  fmt::print("\n32x32x32, {} RHS: {} {}\n", to_string(rhs), to_string(choice.config),
             to_string(choice.launch));
  if (plan.workspace_bytes() > 0) fmt::print("This choice may launch more than the one kernel.\n");
  const auto enqueue = [&](std::size_t /*turn*/) {
    opencl::check(clEnqueueNDRangeKernel(queue, step.kernel(), 2, nullptr, step.global.data(),
                                         step.local.data(), 0, nullptr, nullptr),
                  "clEnqueueNDRangeKernel");
  };
  compare(
      testbed,
      {{"bare enqueue", enqueue},
       {"Plan::run", [&](std::size_t /*turn*/) { plan.run(queue, operands); }},
       {"Runtime::gemm", [&](std::size_t /*turn*/) { runtime.gemm(queue, problem, operands); }}},
      {workload, workload.elements(Operand::C)});
}

}  // namespace
}  // namespace mlgo

int main() try {
  mlgo::time_queries();
  const mlgo::Runtime runtime;
  fmt::print("Device: {}\n", runtime.device().name);
  mlgo::time_calls(runtime, mlgo::RhsUse::Changing);
  mlgo::time_calls(runtime, mlgo::RhsUse::Constant);
} catch (const std::exception& error) {
  fmt::print(stderr, "call_cost: {}\n", error.what());
  return 1;
}
