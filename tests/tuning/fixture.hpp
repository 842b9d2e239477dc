#pragma once

#include "measurements/combine.hpp"
#include "measurements/format.hpp"
#include "scratch_folder.hpp"
#include "tuning/search/agenda.hpp"
#include "tuning/tuner.hpp"

namespace mlgo::tuning {

/// What the verb `tune` sets up, with a measurements file that lasts from one run to the next.
struct Fixture {
  /// Starts afresh, as a new process would. The first choice is the incumbent.
  TunerResult run(WorkerPool& pool) {
    table = {};
    for (const Choice& choice : choices) {
      table.add(choice, rhs, {"n0=" + std::to_string(choice.config.n0), true, 0, 1, source});
    }
    for (const auto& entry : shapes) table.add({{entry.shape}, rhs, entry.count, 0});
    measurements::Journal journal(path(), device);
    if (settings.space != nullptr)
      add_found_earlier(table, *settings.space, journal.earlier(), device);
    warnings = table.resume(journal.earlier(), device).warnings;
    return tune(table, pool, journal, settings);
  }

  std::string path() const { return folder.path("r.jsonl"); }

  /// What training would see.
  measurements::DeviceResults results() const {
    return measurements::combine({measurements::load(path())}).devices.back();
  }

  std::vector<Choice> choices;
  std::vector<shapes::Counted> shapes;
  RhsUse rhs = RhsUse::Changing;
  std::string source = "a1";
  measurements::Run device{"Fake GPU", "fake", "fake", true, "1.0", "normal"};
  TunerSettings settings{
      Mode::Normal, [](const Choice&, const Shape&) { return true; }, kNever, 200, {8, 8, 8}};

  ResultTable table;
  std::vector<std::string> warnings;
  testing::ScratchFolder folder;
};

}  // namespace mlgo::tuning
