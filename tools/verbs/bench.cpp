#include <algorithm>
#include <iostream>
#include <sstream>

#include "base/text.hpp"
#include "cli/device_options.hpp"
#include "cli/progress.hpp"
#include "mlgo/error.hpp"
#include "peers/peer.hpp"
#include "tuning/measure/race.hpp"
#include "verbs/bench_report.hpp"

namespace mlgo::cli {
namespace {

using tuning::Workload;

constexpr std::size_t kSamples = 256;

const std::map<std::string, std::unique_ptr<peers::Peer> (*)(tuning::OpenClTestbed&, RhsUse)>
    kPeers = {{"clblast", peers::make_clblast},   {"cublas", peers::make_cublas},
              {"cublaslt", peers::make_cublaslt}, {"cublaslt-graph", peers::make_cublaslt_graph},
              {"openblas", peers::make_openblas}, {"untransposed", peers::make_own_untransposed}};

std::string peer_names() {
  std::vector<std::string> names;
  names.reserve(kPeers.size());
  for (const auto& peer : kPeers) names.push_back(peer.first);
  return join(names) + " or a data type such as f32";
}

void require_right(const tuning::Entrant& entrant, const tuning::Reference& reference) {
  const tuning::Check check = entrant.testbed->check(entrant.call, reference);
  if (entrant.settle) entrant.settle();
  if (check.mismatch) throw Error(ErrorCode::OpenCL, "a wrong result: " + *check.mismatch);
}

/// A row of the files, as it is to be timed.
struct Task {
  Workload workload;
  std::vector<RhsUse> uses;  ///< The first is the headline.

  /// What the operands and the peers are made for.
  std::pair<DataType, RhsUse> setup() const { return {workload.dtype, uses.front()}; }
};

class BenchVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    shapes_.declare(command);
    add_parsed(
        command, "--against", [this](const std::string& text) { add_peers(text); },
        "Any of " + peer_names() + ", with commas between. The last two are mlgo itself")
        ->type_name("PEERS");
    declare_rhs_uses(command, report_.uses);
    command.add_flag("--transpose-b", transpose_b_, "B is stored transposed");
    forced_.declare(command);
    device_.declare(command);
    add_json(command, json_);
  }

  ExitStatus run() override {
    choice_ = forced_.get();
    const Runtime runtime(device_.runtime);
    report_.device = runtime.device();
    const std::vector<Task> tasks = tasks_of(shapes_.select(report_.device, device_.dtype));
    report_.has_several_types = tasks.front().workload.dtype != tasks.back().workload.dtype;
    set_up(runtime, tasks.front());
    report_.copy_bytes_a_second = testbed_->copy_bandwidth();
    if (!json_) std::cout << report_.heading();

    ProgressLine progress;
    const double start = tuning::wall_seconds();
    for (std::size_t done = 1; done <= tasks.size(); ++done) {
      const Task& task = tasks[done - 1];
      if (done > 1 && task.setup() != tasks[done - 2].setup()) set_up(runtime, task);
      const std::optional<BenchReport::Row> row = measure(task);
      if (row) report_.rows.push_back(*row);
      if (json_) {
        const double left = static_cast<double>(tasks.size() - done) / static_cast<double>(done);
        progress.show("Timing", done, tasks.size(), (tuning::wall_seconds() - start) * left);
      } else if (row) {
        std::cout << report_.line(*row) << std::flush;
      }
    }
    progress.clear();
    std::cout << (json_ ? report_.json() : report_.summary());
    for (const std::string& failure : report_.failures) std::cerr << "mlgo: " << failure << '\n';
    return report_.failures.empty() ? kDone : kFailed;
  }

 private:
  void add_peers(const std::string& list) {
    std::istringstream names(to_lower(list));
    for (std::string item; std::getline(names, item, ',');) {
      const std::string name(trim(item));
      if (kPeers.count(name) == 0 && !types::find_data_type(name)) {
        throw UsageError("expected " + peer_names() + ", saw " + quote(name));
      }
      const auto is_named = [&](const BenchReport::Peer& peer) { return peer.name == name; };
      if (std::none_of(report_.peers.begin(), report_.peers.end(), is_named))
        report_.peers.push_back({name});
    }
  }

  /// Those with one setup come together. Leaves the report with the uses that any of them has.
  std::vector<Task> tasks_of(const std::vector<shapes::Counted>& entries) {
    const std::vector<RhsUse> wanted = report_.uses;
    uses_for(device_.dtype, wanted);  // Refuses a changing RHS of blocks.
    std::vector<Task> tasks;
    std::size_t simplified = 0;
    for (const shapes::Counted& entry : entries) {
      const shapes::Traits& traits = entry.traits;
      const Task task{{entry.shape, traits.dtype.value(), transpose_b_ || traits.b_transposed},
                      uses_for(entry, wanted)};
      if (task.uses.empty()) continue;
      tasks.push_back(task);
      if (traits.a_transposed || !options_text(traits).empty()) ++simplified;
    }
    if (tasks.empty()) throw Error(ErrorCode::InvalidArgument, "no row has the use given to --rhs");
    if (tasks.size() < entries.size()) {
      warn("rows left out, as --rhs is not their use: " +
           std::to_string(entries.size() - tasks.size()));
    }
    if (simplified > 0) {
      warn("rows timed without their options or a transposed A, which `mlgo profile` keeps: " +
           std::to_string(simplified));
    }
    std::stable_sort(tasks.begin(), tasks.end(), [](const Task& left, const Task& right) {
      return left.setup() < right.setup();
    });
    report_.uses.clear();
    for (const RhsUse use : wanted) {
      const auto has_it = [&](const Task& task) {
        return std::find(task.uses.begin(), task.uses.end(), use) != task.uses.end();
      };
      if (std::any_of(tasks.begin(), tasks.end(), has_it)) report_.uses.push_back(use);
    }
    return tasks;
  }

  void set_up(const Runtime& runtime, const Task& task) {
    const auto [dtype, rhs] = task.setup();
    peers_.clear();
    tuning::OpenClTestbed& testbed = testbed_.emplace(runtime, dtype);
    for (BenchReport::Peer& peer : report_.peers) {
      std::unique_ptr<peers::Peer>& made = peers_.emplace_back();
      const std::optional<DataType> own = types::find_data_type(peer.name);
      try {
        made = own ? peers::make_own(testbed, *own, uses_for(*own, {rhs, RhsUse::Constant}).front())
                   : kPeers.at(peer.name)(testbed, rhs);
        peer.version = made->version();
      } catch (const peers::WrongType& error) {
        if (!report_.has_several_types) throw;
        report_.declined.emplace_back(error.what());
      }
    }
  }

  /// Returns whether `step` went well. One failure does not cost the other results.
  template <typename Step>
  bool attempt(const std::string& who, const Shape& shape, Step step) {
    try {
      step();
      return true;
    } catch (const peers::Declined&) {
      report_.declined.push_back(who + " does not accept " + shapes::name_of(shape));
      return false;
    } catch (const Error& error) {
      report_.failures.push_back(who + " failed on " + shapes::name_of(shape) + ": " +
                                 error.what());
      return false;
    }
  }

  std::optional<BenchReport::Row> measure(const Task& task) {
    const Workload& single = task.workload;
    const Device& device = report_.device;
    BenchReport::Row row{tuning::with_rotation(single, device, task.uses.front())};
    const tuning::Reference reference = tuning::Reference::quick(single, kSamples);
    std::vector<tuning::Entrant> entrants;
    const bool we_run = attempt("mlgo", single.shape, [&] {
      testbed_->reserve(row.workload);
      for (const RhsUse rhs : task.uses) {
        const auto [call, explanation] =
            testbed_->public_call(tuning::with_rotation(single, device, rhs), rhs, choice_);
        require_right(entrants.emplace_back(tuning::Entrant{&*testbed_, call}), reference);
        row.ours.push_back({explanation.choice, rhs});
      }
    });
    if (!we_run) return std::nullopt;

    std::vector<std::size_t> running;
    for (std::size_t i = 0; i < peers_.size(); ++i) {
      if (!peers_[i]) continue;
      attempt(report_.peers[i].name, single.shape, [&, &peer = *peers_[i]] {
        const Workload workload =
            tuning::with_rotation(peer.adapt(single), device, task.uses.front());
        peer.testbed().reserve(workload);
        const tuning::Entrant entrant{&peer.testbed(), peer.call(workload),
                                      [&peer] { peer.settle(); }};
        require_right(entrant, tuning::Reference::quick(workload, kSamples));
        entrants.push_back(entrant);
        running.push_back(i);
      });
    }

    const std::vector<double> times = tuning::race(entrants, device);
    auto time = times.begin();
    for (BenchReport::Ours& ours : row.ours) ours.us = *time++;
    for (const std::size_t i : running) {
      row.peer_us[report_.peers[i].name] =
          *time++ / static_cast<double>(peers_[i]->products_a_call());
    }
    return row;
  }

  DeviceOptions device_;
  ShapeOptions shapes_;
  ForcedChoice forced_;
  bool transpose_b_ = false;
  bool json_ = false;

  std::optional<Choice> choice_;
  std::optional<tuning::OpenClTestbed> testbed_;
  std::vector<std::unique_ptr<peers::Peer>> peers_;  ///< Null for one that lacks the type.
  BenchReport report_;
};

}  // namespace

std::unique_ptr<Verb> make_bench() { return std::make_unique<BenchVerb>(); }

}  // namespace mlgo::cli
