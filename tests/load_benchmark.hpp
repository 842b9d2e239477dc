#pragma once

#include <benchmark/benchmark.h>
#include <malloc.h>

#include <string>

namespace mlgo::testing {

inline double bytes_in_use() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// Times `load(text)`, and weighs what it returns.
template <typename Load>
void time_load(benchmark::State& state, const std::string& text, Load load) {
  for (auto _ : state) benchmark::DoNotOptimize(load(text, "input"));
  const double before = bytes_in_use();
  const auto kept = load(text, "input");
  state.counters["kept_bytes"] = bytes_in_use() - before;
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(text.size()));
  state.SetComplexityN(state.range(0));
}

}  // namespace mlgo::testing
