// Replays the tuner on recorded times, to compare its search with a walk down the kernels' lists.
//
//   replay_search MEASUREMENTS DTYPE SHAPES BUILDERS BUILD_SECONDS BUDGET_SECONDS...
//
// MEASUREMENTS is a file from `mlgo tune` or a timings table. Each figure is the geomean, over
// shapes and trials, of the best recorded time over that of the winner that the tuner found.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <map>

#include "measurements/combine.hpp"
#include "measurements/format.hpp"
#include "measurements/timings_table.hpp"
#include "opencl/queries.hpp"
#include "tuning/search/agenda.hpp"
#include "tuning/tuner.hpp"

namespace {

using namespace mlgo;
using namespace mlgo::tuning;

constexpr int kTrials = 8;
constexpr std::size_t kFewSeeds = 4;
/// The recorded run skipped what it expected to lose.
constexpr double kUnrecordedSlowdown = 2;

using Entry = std::pair<Choice, RhsUse>;

struct Recording {
  Device device;
  DataType dtype;
  std::vector<Entry> listed{};  ///< In the order of the device's lists, and then of the file.
  std::map<std::pair<shapes::Key, RhsUse>, std::map<std::string, double>> times{};

  void add(const Shape& shape, RhsUse rhs, const Choice& choice, double time_us) {
    if (std::count(listed.begin(), listed.end(), Entry(choice, rhs)) == 0) {
      listed.emplace_back(choice, rhs);
    }
    times[{shapes::key_of(shape), rhs}][name_of(choice, rhs)] = time_us;
  }

  double best_us(const Shape& shape, RhsUse rhs) const {
    double best = kNever;
    for (const auto& entry : times.at({shapes::key_of(shape), rhs}))
      best = std::min(best, entry.second);
    return best;
  }

  double time_us(const Shape& shape, RhsUse rhs, const Choice& choice) const {
    const auto row = times.find({shapes::key_of(shape), rhs});
    if (row == times.end()) return 100;  // The tuner's reference for drift.
    const auto cell = row->second.find(name_of(choice, rhs));
    return cell != row->second.end() ? cell->second : kUnrecordedSlowdown * best_us(shape, rhs);
  }
};

Recording load(const std::string& path, DataType dtype) {
  Recording recording{{}, dtype};
  Device& device = recording.device;
  device.is_gpu = true;
  device.max_work_group_size = 1024;
  device.local_memory_bytes = 48 << 10;
  device.ptx_local_memory_bytes = opencl::ptx_local_memory_bytes(90);
  const std::string bytes = measurements::read_bytes(path);
  if (measurements::is_ours(bytes)) {
    const auto results = measurements::combine({measurements::parse(bytes, path)}).devices.at(0);
    device.is_gpu = results.run.is_gpu;
    device.compute_capability = results.run.family == "sm90" ? 90 : 0;
    device.vector_width = results.run.ip == "cpu512" ? 16 : device.is_gpu ? 1 : 8;
    for (const measurements::Row& row : results.timings) {
      if (row.dtype == dtype) recording.add(row.shape, row.rhs, row.choice, row.time_us);
    }
  } else {
    const measurements::TimingsTable table = measurements::parse_timings(bytes, path, "any");
    for (const auto& [entry, choice, time_us] : table.groups.at(0).timings) {
      recording.add(entry.shape, RhsUse::Changing, table.choices[choice], time_us);
    }
  }
  std::map<std::string, std::size_t> places;
  for (const RhsUse rhs : {RhsUse::Changing, RhsUse::Constant}) {
    std::size_t place = 0;
    for (const Choice& choice : search_space(device, dtype, rhs, Mode::Normal)) {
      places[name_of(choice, rhs)] = place++;
    }
  }
  const auto place_of = [&](const Entry& entry) {
    return places.try_emplace(name_of(entry.first, entry.second), SIZE_MAX).first->second;
  };
  std::stable_sort(
      recording.listed.begin(), recording.listed.end(),
      [&](const Entry& left, const Entry& right) { return place_of(left) < place_of(right); });
  return recording;
}

/// Has only the choices that were recorded.
class RecordedSpace : public Space {
 public:
  explicit RecordedSpace(const Recording& recording)
      : Space(recording.device, recording.dtype, {}), listed_(recording.listed) {}

  std::optional<Choice> draw_near(const Choice& /*centre*/, RhsUse rhs,
                                  Random& random) const override {
    const Entry& entry = listed_[random.below(listed_.size())];
    return entry.second == rhs ? std::optional(entry.first) : std::nullopt;
  }
  gemm::ChoiceTraits traits_of(const Choice& choice) const override { return {layout_of(choice)}; }

 private:
  const std::vector<Entry>& listed_;
};

struct Machine {
  std::size_t builders;
  double build_seconds;
  double budget_seconds;
};

/// Answers from the recording, by a clock that each trial moves on.
class ReplayPool : public WorkerPool {
 public:
  ReplayPool(const Recording& recording, const Machine& machine)
      : recording_(recording), machine_(machine) {}

  double now() const override { return clock_; }
  bool must_stop() const override { return clock_ >= machine_.budget_seconds; }

  void verify(const std::vector<Trial>& trials, const Report& report,
              const Enough& enough) override {
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (i % machine_.builders == 0) {
        if (enough()) return;
        clock_ += machine_.build_seconds;
      }
      if (must_stop()) return;
      report(i, {});
    }
  }

  std::optional<Outcome> measure(const Trial& trial) override {
    const double time_us = recording_.time_us(trial.workload.shape, trial.rhs, trial.choice);
    clock_ += (3 * batch_us_for(recording_.device) + 2 * time_us) / 1e6;
    return must_stop() ? std::nullopt : std::optional(Outcome{Status::Ok, {}, time_us});
  }

 private:
  const Recording& recording_;
  Machine machine_;
  double clock_ = 0;
};

enum class Start : std::uint8_t { Lists, ShuffledLists, FewSeeds };

template <typename Item>
void shuffle(std::vector<Item>& items, Random& random) {
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random.below(i)]);
}

/// The mean logarithm of the score.
double replay(const Recording& recording, std::size_t shape_count, const Machine& machine,
              Start start, bool searches, int trial) {
  Random random(trial);
  std::vector<shapes::Counted> calls;
  for (const auto& entry : recording.times) {
    calls.push_back(shapes::entry_of({entry.first.first, {{}, entry.first.second}}, 1));
  }
  shuffle(calls, random);
  calls.resize(std::min(calls.size(), shape_count));
  sort_by_size(calls);
  std::vector<Entry> listed = recording.listed;
  if (start != Start::Lists) shuffle(listed, random);

  const RecordedSpace space(recording);
  ResultTable table;
  std::map<RhsUse, std::size_t> seeds;
  for (const auto& [choice, rhs] : listed) {
    if (start != Start::FewSeeds || seeds[rhs]++ < kFewSeeds)
      table.add(choice, rhs, space.traits_of(choice));
  }
  for (const shapes::Counted& call : calls)
    table.add({{call.shape, recording.dtype}, *call.traits.rhs});

  const std::filesystem::path path = "replay_search.tmp.jsonl";
  {
    measurements::Journal journal(path.string(), {});
    ReplayPool pool(recording, machine);
    TunerSettings settings{Mode::Normal,
                           suits,
                           machine.budget_seconds,
                           batch_us_for(recording.device),
                           {2047, 2047, 2047}};
    settings.space = searches ? &space : nullptr;
    settings.builders = machine.builders;
    tune(table, pool, journal, settings);
  }
  std::filesystem::remove(path);

  double sum = 0;
  for (const Case& each : table.cases()) {
    const double best_us = recording.best_us(each.workload.shape, each.rhs);
    sum += std::log(each.winner ? best_us / each.best_us : 1 / kUnrecordedSlowdown);
  }
  return sum / static_cast<double>(calls.size());
}

}  // namespace

int main(int count, char** words) try {
  if (count < 7) {
    std::cerr
        << "usage: replay_search MEASUREMENTS DTYPE SHAPES BUILDERS BUILD_SECONDS BUDGET...\n";
    return 2;
  }
  const Recording recording = load(words[1], parse_data_type(words[2]));
  std::cout << fmt::format("{} candidates. Lists alone, then with the search:\n",
                           recording.listed.size())
            << "budget  lists in order  shuffled lists  four at random\n";
  for (int word = 6; word < count; ++word) {
    const Machine machine{std::max<std::size_t>(std::stoul(words[4]), 1), std::stod(words[5]),
                          std::stod(words[word])};
    std::cout << fmt::format("{:4.0f} s", machine.budget_seconds);
    for (const Start start : {Start::Lists, Start::ShuffledLists, Start::FewSeeds}) {
      std::cout << "  ";
      for (const bool searches : {false, true}) {
        double sum = 0;
        for (int trial = 0; trial < kTrials; ++trial) {
          sum += replay(recording, std::stoul(words[3]), machine, start, searches, trial);
        }
        std::cout << fmt::format(" {:5.1f}%", 100 * std::exp(sum / kTrials));
      }
    }
    std::cout << std::endl;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
