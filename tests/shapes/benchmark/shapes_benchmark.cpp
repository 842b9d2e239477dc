#include "load_benchmark.hpp"
#include "shapes/large_file.hpp"
#include "shapes/reader.hpp"

namespace mlgo::testing {
namespace {

void load_shapes(benchmark::State& state) {
  time_load(state, shapes_file(state.range(0)), shapes::parse);
}

BENCHMARK(load_shapes)
    ->RangeMultiplier(10)
    ->Range(1'000, 1'000'000)
    ->Unit(benchmark::kMillisecond)
    ->Complexity(benchmark::oN);

}  // namespace
}  // namespace mlgo::testing
