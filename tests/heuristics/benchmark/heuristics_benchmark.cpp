#include "heuristics/large_files.hpp"
#include "load_benchmark.hpp"
#include "mlgo/heuristics.hpp"

namespace mlgo::testing {
namespace {

void load_nodes(benchmark::State& state) {
  time_load(state, bushy_file(state.range(0) / 2 - 1), Heuristics::parse);
}
void load_levels(benchmark::State& state) {
  time_load(state, deep_file(state.range(0)), Heuristics::parse);
}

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
