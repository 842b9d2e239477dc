#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <map>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/progress.hpp"
#include "mlgo/error.hpp"
#include "os/program.hpp"
#include "shapes/thinning.hpp"
#include "tuning/search/agenda.hpp"
#include "verbs/tune_report.hpp"
#include "verbs/worker.hpp"

namespace mlgo::cli {
namespace {

using tuning::Mode;

constexpr std::pair<std::string_view, Mode> kModes[] = {
    {"rapid", Mode::Rapid}, {"normal", Mode::Normal}, {"exhaustive", Mode::Exhaustive}};

/// `90`, `90s`, `1.5m`, `1h30m`
double parse_seconds(const std::string& text) {
  const UsageError error("expected a time above zero such as 90s, 10m or 1h30m, saw " +
                         quote(text));
  double seconds = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t unit = std::min(text.find_first_not_of("0123456789.", at), text.size());
    const char letter = unit < text.size() ? to_lower(text[unit]) : at == 0 ? 's' : '?';
    if (unit == at || (letter != 's' && letter != 'm' && letter != 'h')) throw UsageError(error);
    seconds += parse_amount(text.substr(at, unit - at)) * (letter == 'h'   ? 3600
                                                           : letter == 'm' ? 60
                                                                           : 1);
    at = unit + 1;
  }
  if (seconds == 0) throw UsageError(error);
  return seconds;
}

/// The calls of one data type.
struct TypeCalls {
  DataType dtype;
  std::vector<shapes::Counted> calls;
  double claim = 0;  ///< On the budget.
};

/// The lightest first, so that the heaviest gets what the others leave of the budget.
std::vector<TypeCalls> by_type(const std::vector<shapes::Counted>& calls) {
  // Until a call has been timed, its work stands for its time. Reading B costs as 16 rows do.
  constexpr std::uint32_t kRowsInARead = 16;
  std::map<DataType, TypeCalls> types;
  double total = 0;
  for (const shapes::Counted& call : calls) {
    const DataType dtype = *call.traits.dtype;
    TypeCalls& type = types.try_emplace(dtype, TypeCalls{dtype}).first->second;
    Shape padded = call.shape;
    padded.m = std::max(padded.m, kRowsInARead);
    const double work = shapes::flops(padded) * std::max(static_cast<double>(call.count), 0.1);
    type.calls.push_back(call);
    type.claim += work;
    total += work;
  }
  std::vector<TypeCalls> sorted;
  for (auto& [dtype, type] : types) {
    // Each type has kernels to build, however little it runs.
    type.claim = type.claim / total + 0.5 / static_cast<double>(types.size());
    sorted.push_back(std::move(type));
  }
  std::stable_sort(sorted.begin(), sorted.end(), [](const TypeCalls& left, const TypeCalls& right) {
    return left.claim < right.claim;
  });
  return sorted;
}

/// Thins out the rows that a program recorded. Those that a person listed all stay.
std::vector<shapes::Counted> thinned_where_recorded(std::vector<shapes::Counted> rows) {
  const auto recorded = std::stable_partition(
      rows.begin(), rows.end(), [](const shapes::Counted& row) { return !row.traits.rhs; });
  const std::vector<shapes::Counted> kept = shapes::thinned({recorded, rows.end()});
  if (const auto before = static_cast<std::size_t>(rows.end() - recorded); kept.size() < before) {
    std::cerr << fmt::format("{} of {} recorded calls stand for those of nearly their size\n",
                             kept.size(), before);
  }
  rows.erase(recorded, rows.end());
  rows.insert(rows.end(), kept.begin(), kept.end());
  return rows;
}

class TuneVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    command.add_option("-o,--output", output_, "The measurements file to add to, and resume from")
        ->type_name("R.jsonl")
        ->required();
    shapes_.declare(command);
    add_parsed(
        command, "--mode", [this](const std::string& text) { set_mode(text); },
        "rapid, normal (default) or exhaustive")
        ->type_name("MODE");
    add_parsed(
        command, "--budget", [this](const std::string& text) { budget_ = parse_seconds(text); },
        "Stop within this time, such as 90s or 10m")
        ->type_name("TIME");
    declare_rhs_uses(command, uses_);
    add_parsed(
        command, "--shard", [this](const std::string& text) { set_shard(text); },
        "Measure the Ith of N equal parts of the shapes, from 1")
        ->type_name("I/N");
    add_jobs(command, jobs_);
    command.add_flag("--no-compare", no_compare_, "Leave out what the trees in use choose");
    command.add_flag("--no-search", no_search_, "Only the candidates in the kernels' lists");
    command.add_flag("--keep-layout", keep_layout_,
                     "Only candidates that pack a constant RHS as the trees in use do");
    command.add_flag("--for-defaults", for_defaults_,
                     "Only candidates that `mlgo defaults` can use");
    command
        .add_option("--clblast-json", clblast_folder_, "Also write the results in CLBlast's form")
        ->type_name("DIR");
    device_.declare(command);
    add_json(command, json_);
  }

  ExitStatus run() override {
    const double start = tuning::wall_seconds();
    uses_for(device_.dtype, uses_);  // Refuses a use that the type cannot have.
    os::survive_file_size_limit();
    std::vector<std::string> inputs = shapes_.files();
    if (!device_.runtime.mlgo_file.empty()) inputs.push_back(device_.runtime.mlgo_file);
    refuse_to_overwrite(output_, inputs);
    if (!clblast_folder_.empty())
      std::filesystem::create_directories(std::filesystem::u8path(clblast_folder_));

    const Runtime runtime(device_.runtime);
    const Device& device = runtime.device();
    const std::vector<TypeCalls> types = by_type(calls_for(device));
    const measurements::Run run{device.name,   device.ip,     device.family,
                                device.is_gpu, device.driver, std::string(mode_.first),
                                device.pose};
    measurements::Journal journal(output_, run);

    // What is held back pays for ending the workers, and for the report.
    const double deadline = start + std::max(budget_ * 0.98, budget_ - 1);
    double claims = 0;
    for (const TypeCalls& type : types) claims += type.claim;
    TuneReport report{device, output_, budget_};
    bool was_interrupted = false;
    for (std::size_t i = 0; i < types.size() && !was_interrupted; ++i) {
      DeviceOptions options = device_;
      options.dtype = types[i].dtype;
      tuning::ProcessPool::Settings workers = pool_settings(options, device, jobs_);
      const double now = tuning::wall_seconds();
      workers.deadline = now + (deadline - now) * types[i].claim / claims;
      claims -= types[i].claim;
      report.parts.push_back(measure(types[i], runtime, journal, run, workers));
      was_interrupted = *workers.interrupted != 0;
    }
    report.seconds = tuning::wall_seconds() - start;

    report.require_a_result(was_interrupted);
    for (const TuneReport::Part& part : report.parts) {
      if (!clblast_folder_.empty()) write_clblast_json(part.results, device, clblast_folder_);
    }
    std::cout << (json_ ? report.json() : report.text());
    for (const std::string& warning : report.warnings()) warn(warning);
    if (!report.total().complete) {
      std::cerr << (was_interrupted ? "Interrupted" : "The budget is spent")
                << ". The same command goes on from here.\n";
    }
    return was_interrupted ? kFailed : kDone;
  }

 private:
  void set_mode(const std::string& text) {
    for (const auto& mode : kModes) {
      if (equal_ignoring_case(text, mode.first)) return void(mode_ = mode);
    }
    throw UsageError("expected rapid, normal or exhaustive, saw " + quote(text));
  }

  void set_shard(const std::string& text) {
    const std::size_t slash = std::min(text.find('/'), text.size());
    shard_ = to_integer(text.substr(0, slash)).value_or(0);
    shards_ = to_integer(text.substr(std::min(slash + 1, text.size()))).value_or(0);
    if (shard_ < 1 || shard_ > shards_) {
      throw UsageError("expected I/N with I from 1 to N, saw " + quote(text));
    }
  }

  /// Shapes are dealt out in order of size, so that shards take about equally long.
  std::vector<shapes::Counted> own_shard(std::vector<shapes::Counted> all) const {
    tuning::sort_by_size(all);
    std::vector<shapes::Counted> own;
    for (std::size_t i = shard_ - 1; i < all.size(); i += shards_) own.push_back(all[i]);
    if (own.empty()) {
      throw Error(ErrorCode::InvalidArgument,
                  fmt::format("shard {} is empty: there are only {} shapes", shard_, all.size()));
    }
    return own;
  }

  /// A row for each use of the RHS that is to be measured.
  std::vector<shapes::Counted> calls_for(const Device& device) const {
    std::vector<shapes::Counted> calls;
    for (const shapes::Counted& row :
         own_shard(thinned_where_recorded(shapes_.select(device, device_.dtype)))) {
      for (const RhsUse rhs : uses_for(row, uses_)) calls.emplace_back(row).traits.rhs = rhs;
    }
    if (calls.empty()) {
      throw Error(ErrorCode::InvalidArgument,
                  "no call has a " + to_string(uses_.front()) + " RHS, which --rhs asks for");
    }
    return calls;
  }

  TuneReport::Part measure(const TypeCalls& type, const Runtime& runtime,
                           measurements::Journal& journal, const measurements::Run& run,
                           const tuning::ProcessPool::Settings& workers) const {
    const Device& device = runtime.device();
    const Mode mode = mode_.second;
    const tuning::Agenda agenda{type.calls,    type.dtype,  mode, !no_compare_ && !for_defaults_,
                                for_defaults_, keep_layout_};
    const tuning::Space space = tuning::space_for(agenda, runtime);
    TuneReport::Part part{type.dtype, tuning::results_for(agenda, space, runtime)};
    tuning::ResultTable& results = part.results;
    const bool searches = mode != Mode::Rapid && !no_search_;
    if (searches) tuning::add_found_earlier(results, space, journal.earlier(), run);
    const tuning::ResultTable::Resumed resumed = results.resume(journal.earlier(), run);
    for (const std::string& warning : resumed.warnings) warn(warning);
    std::set<shapes::Key> distinct;
    for (const shapes::Counted& call : type.calls) distinct.insert(shapes::key_of(call.shape));
    std::cerr << fmt::format("Tuning {} {} shapes from {} candidates, on {}\n", distinct.size(),
                             to_string(type.dtype), results.candidates().size(), device.name);
    if (resumed.rows > 0) std::cerr << fmt::format("Resuming from {} results\n", resumed.rows);

    ProgressLine line;
    tuning::ProcessPool pool(workers);
    // Large enough that launching and waking threads play little part in its time.
    const std::uint32_t side = !device.is_gpu ? 512 : device.compute_units < 40 ? 768 : 2048;
    const auto show = [&](const tuning::Progress& progress) {
      line.show(progress.stage, progress.done, progress.total, progress.seconds_left);
    };
    part.result = tuning::tune(results, pool, journal,
                               {mode,
                                tuning::suits,
                                workers.deadline,
                                tuning::batch_us_for(device),
                                {side, side, side},
                                show,
                                searches ? &space : nullptr,
                                workers.builders});
    return part;
  }

  DeviceOptions device_;
  ShapeOptions shapes_;
  std::string output_;
  std::string clblast_folder_;
  std::pair<std::string_view, Mode> mode_ = kModes[1];
  double budget_ = tuning::kNever;
  std::vector<RhsUse> uses_;
  std::uint32_t shard_ = 1;
  std::uint32_t shards_ = 1;
  std::uint32_t jobs_ = 0;
  bool no_compare_ = false;
  bool no_search_ = false;
  bool keep_layout_ = false;
  bool for_defaults_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_tune() { return std::make_unique<TuneVerb>(); }

}  // namespace mlgo::cli
