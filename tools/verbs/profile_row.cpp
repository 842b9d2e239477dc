#include "verbs/profile_row.hpp"

#include <algorithm>

#include "cli/device_options.hpp"
#include "gemm/plan/replay.hpp"
#include "tuning/measure/opencl_testbed.hpp"
#include "tuning/measure/race.hpp"

namespace mlgo::cli {
namespace {

/// What the trees choose as one size is doubled or halved again and again: the nearest first.
std::vector<Choice> neighbouring_choices(const Runtime& runtime, const shapes::Counted& entry) {
  constexpr std::uint64_t kFarthestFactor = 256;
  constexpr std::uint64_t kLargestSize = 1 << 20;
  const DataType dtype = entry.traits.dtype.value();
  std::vector<Choice> choices;
  for (std::uint64_t factor = 2; factor <= kFarthestFactor; factor *= 2) {
    for (std::uint32_t Shape::*size : {&Shape::m, &Shape::n, &Shape::k}) {
      for (const std::uint64_t moved : {entry.shape.*size * factor, entry.shape.*size / factor}) {
        Shape shape = entry.shape;
        shape.*size = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(moved, 1, kLargestSize));
        const Choice choice =
            runtime
                .explain(tuning::with_whole_blocks(shape, dtype), dtype, entry.traits.rhs.value())
                .choice;
        if (std::find(choices.begin(), choices.end(), choice) == choices.end()) {
          choices.push_back(choice);
        }
      }
    }
  }
  return choices;
}

/// The row with as many products as it has matrices of B, for their size.
tuning::Workload with_matrices(const shapes::Counted& entry, std::uint32_t matrices) {
  return {{entry.shape.m, entry.shape.n, entry.shape.k, matrices}, entry.traits.dtype.value()};
}

double bytes_of_a_call(const shapes::Counted& entry) {
  using tuning::Operand;
  const tuning::Workload whole = with_matrices(entry, entry.shape.b);
  const std::uint32_t read = std::min(gemm::recorded_matrices(entry), entry.shape.b);
  const std::size_t c_bytes =
      whole.elements(Operand::C) * types::types_of(whole.dtype, entry.traits.c_type).c->bytes;
  return static_cast<double>(whole.bytes(Operand::A) +
                             with_matrices(entry, read).bytes(Operand::B) + c_bytes);
}

}  // namespace

ProfileReport::Row profile_row(const Runtime& runtime, const shapes::Representative& call,
                               std::size_t candidates) {
  const shapes::Counted& entry = call.entry;
  const std::size_t copies =
      tuning::with_rotation(with_matrices(entry, gemm::recorded_matrices(entry)), runtime.device(),
                            entry.traits.rhs.value())
          .rhs_copies;
  const std::vector<PackedRhs> weights =
      gemm::replay_weights(runtime, runtime.queue(), entry, copies);
  std::vector<Plan> plans{gemm::replay_plan(runtime, entry, weights)};
  ProfileReport::Row row{call, plans.front().explanation(), 0, bytes_of_a_call(entry)};
  const gemm::Replay replay(runtime, runtime.queue(), entry, weights, copies);
  const std::vector<double> expected = replay.result(plans.front());

  for (const Choice& choice : neighbouring_choices(runtime, entry)) {
    if (plans.size() > candidates) break;
    if (choice == row.explanation.choice) continue;
    try {
      const Plan plan = gemm::replay_plan(runtime, entry, weights, choice);
      if (replay.result(plan) == expected) {
        plans.push_back(plan);
        continue;
      }
      warn("on " + shapes::name_of(entry.shape) + ", " + to_string(choice.config) + " with " +
           to_string(choice.launch) + " and the chosen kernel disagree. Run `mlgo selftest`");
    } catch (const Error& error) {
      // A neighbour's kernel need not suit this call's weights or precision.
      if (error.code() != ErrorCode::Unsupported) warn(error.what());
    }
  }

  tuning::OpenClTestbed clock(runtime, entry.traits.dtype.value());
  std::vector<tuning::Entrant> entrants;
  entrants.reserve(plans.size());
  for (const Plan& plan : plans) {
    entrants.push_back({&clock, [&](std::size_t turn) { replay.run(plan, turn); }});
  }
  const std::vector<double> times = tuning::race(entrants, runtime.device());
  row.us = times.front();
  const auto best = std::min_element(times.begin() + 1, times.end());
  if (best != times.end()) {
    row.runner_up = {plans[static_cast<std::size_t>(best - times.begin())].explanation().choice,
                     *best};
  }
  return row;
}

}  // namespace mlgo::cli
