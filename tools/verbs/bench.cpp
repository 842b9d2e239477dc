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
    kPeers = {{"clblast", peers::make_clblast},
              {"cublas", peers::make_cublas},
              {"openblas", peers::make_openblas},
              {"untransposed", peers::make_own_untransposed}};

void require_right(const tuning::Entrant& entrant, const tuning::Reference& reference) {
  const tuning::Check check = entrant.testbed->check(entrant.call, reference);
  if (entrant.settle) entrant.settle();
  if (check.mismatch) throw Error(ErrorCode::OpenCL, "a wrong result: " + *check.mismatch);
}

class BenchVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    shapes_.declare(command);
    add_parsed(
        command, "--against", [this](const std::string& text) { add_peers(text); },
        "Any of clblast, cublas and openblas, or mlgo itself: untransposed, or in another type "
        "such as f32. With commas between")
        ->type_name("PEERS");
    declare_rhs_uses(command, report_.uses);
    command.add_flag("--transpose-b", transpose_b_, "B is stored transposed");
    forced_.declare(command);
    device_.declare(command);
    add_json(command, json_);
  }

  ExitStatus run() override {
    choice_ = forced_.get();
    report_.uses = uses_for(device_.dtype, report_.uses);
    tuning::OpenClTestbed& testbed = testbed_.emplace(Runtime(device_.runtime), device_.dtype);
    report_.device = testbed.runtime().device();
    const std::vector<shapes::Counted> shapes = shapes_.select(report_.device, device_.dtype);
    for (BenchReport::Peer& peer : report_.peers) {
      const std::optional<DataType> own = types::find_data_type(peer.name);
      peers_.push_back(
          own ? peers::make_own(testbed, *own,
                                uses_for(*own, {report_.uses.front(), RhsUse::Constant}).front())
              : kPeers.at(peer.name)(testbed, report_.uses.front()));
      peer.version = peers_.back()->version();
    }
    report_.copy_bytes_a_second = testbed.copy_bandwidth();
    if (!json_) std::cout << report_.heading();

    ProgressLine progress;
    const double start = tuning::wall_seconds();
    for (std::size_t done = 1; done <= shapes.size(); ++done) {
      const std::optional<BenchReport::Row> row =
          measure({shapes[done - 1].shape, device_.dtype, transpose_b_});
      if (row) report_.rows.push_back(*row);
      if (json_) {
        const double left = static_cast<double>(shapes.size() - done) / static_cast<double>(done);
        progress.show("Timing", done, shapes.size(), (tuning::wall_seconds() - start) * left);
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
        throw UsageError(
            "expected clblast, cublas, openblas, untransposed or a data type such as f32, saw " +
            quote(name));
      }
      const auto is_named = [&](const BenchReport::Peer& peer) { return peer.name == name; };
      if (std::none_of(report_.peers.begin(), report_.peers.end(), is_named))
        report_.peers.push_back({name});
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

  std::optional<BenchReport::Row> measure(const Workload& single) {
    const Device& device = report_.device;
    BenchReport::Row row{tuning::with_rotation(single, device, report_.uses.front())};
    const tuning::Reference reference = tuning::Reference::quick(single, kSamples);
    std::vector<tuning::Entrant> entrants;
    const bool we_run = attempt("mlgo", single.shape, [&] {
      testbed_->reserve(row.workload);
      for (const RhsUse rhs : report_.uses) {
        const auto [call, explanation] =
            testbed_->plan(tuning::with_rotation(single, device, rhs), rhs, choice_);
        require_right(entrants.emplace_back(tuning::Entrant{&*testbed_, call}), reference);
        row.ours.push_back({explanation.choice});
      }
    });
    if (!we_run) return std::nullopt;

    std::vector<std::string> running;
    for (std::size_t i = 0; i < peers_.size(); ++i) {
      attempt(report_.peers[i].name, single.shape, [&, &peer = *peers_[i]] {
        const Workload workload =
            tuning::with_rotation(peer.adapt(single), device, report_.uses.front());
        peer.testbed().reserve(workload);
        const tuning::Entrant entrant{&peer.testbed(), peer.call(workload),
                                      [&peer] { peer.settle(); }};
        require_right(entrant, tuning::Reference::quick(workload, kSamples));
        entrants.push_back(entrant);
        running.push_back(report_.peers[i].name);
      });
    }

    const std::vector<double> times = tuning::race(entrants, device);
    auto time = times.begin();
    for (BenchReport::Ours& ours : row.ours) ours.us = *time++;
    for (const std::string& name : running) row.peer_us[name] = *time++;
    return row;
  }

  DeviceOptions device_;
  ShapeOptions shapes_;
  ForcedChoice forced_;
  bool transpose_b_ = false;
  bool json_ = false;

  std::optional<Choice> choice_;
  std::optional<tuning::OpenClTestbed> testbed_;
  std::vector<std::unique_ptr<peers::Peer>> peers_;
  BenchReport report_;
};

}  // namespace

std::unique_ptr<Verb> make_bench() { return std::make_unique<BenchVerb>(); }

}  // namespace mlgo::cli
