#include <benchmark/benchmark.h>
#include <malloc.h>

#include "heuristics/large_files.hpp"
#include "mlgo/heuristics.hpp"

namespace mlgo::testing {
namespace {

double bytes_in_use() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

void time_load(benchmark::State& state, const std::string& text) {
  for (auto _ : state) benchmark::DoNotOptimize(Heuristics::parse(text));
  const double before = bytes_in_use();
  const Heuristics kept = Heuristics::parse(text);
  state.counters["kept_bytes"] = bytes_in_use() - before;
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(text.size()));
  state.SetComplexityN(state.range(0));
}

void load_nodes(benchmark::State& state) { time_load(state, bushy_file(state.range(0) / 2 - 1)); }
void load_levels(benchmark::State& state) { time_load(state, deep_file(state.range(0))); }

void query_levels(benchmark::State& state) {
  const Heuristics trees = Heuristics::parse(deep_file(state.range(0)));
  const Query to_deepest_leaf{"g76", DataType::F32, {1'000'000, 768, 768}};
  for (auto _ : state) benchmark::DoNotOptimize(trees.gemm_type(to_deepest_leaf));
}

BENCHMARK(load_nodes)
    ->RangeMultiplier(10)
    ->Range(1'000, 1'000'000)
    ->Unit(benchmark::kMillisecond)
    ->Complexity(benchmark::oN);
BENCHMARK(load_levels)
    ->RangeMultiplier(10)
    ->Range(100, 10'000)
    ->Unit(benchmark::kMillisecond)
    ->Complexity(benchmark::oN);
BENCHMARK(query_levels)->Arg(8)->Arg(16);

}  // namespace
}  // namespace mlgo::testing
