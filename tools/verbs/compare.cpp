// For `mlgo learn`: says what the trees in use choose, and times other choices against that.
#include <iostream>
#include <map>

#include "base/files.hpp"
#include "cli/json.hpp"
#include "cli/progress.hpp"
#include "mlgo/error.hpp"
#include "shapes/reader.hpp"
#include "tuning/comparison.hpp"
#include "tuning/search/agenda.hpp"
#include "verbs/worker.hpp"

namespace mlgo::cli {
namespace {

shapes::Counted call_in(const Json& request) {
  shapes::Counted call = shapes::entry_of({request.at("shape").get<shapes::Key>(), {}}, 1);
  call.traits.rhs = parse_rhs_use(request.at("rhs").get<std::string>());
  call.traits.a_transposed = request.at("transposed").at(0).get<bool>();
  call.traits.b_transposed = request.at("transposed").at(1).get<bool>();
  return call;
}

class CompareVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    command.add_option("FILE", path_, "A JSON list of calls")->required();
    command.add_option("--rounds", rounds_.count);
    command.add_option("--most-losses", rounds_.most_losses);
    command.add_option("--title", title_, "For the progress line");
    options_.declare(command);
    command.add_flag("--json");
  }

  ExitStatus run() override {
    // The tuner has given the warnings about the trees.
    options_.runtime.log = [](const std::string& /*message*/) {};
    const Runtime runtime(options_.runtime);
    const tuning::Space space(runtime.device(), options_.dtype, {});
    Json answers = Json::array();
    std::vector<tuning::Comparison> comparisons;
    std::vector<std::size_t> places;
    for (const Json& request : Json::parse(read_file(path_, shapes::kMaxFileBytes))) {
      const shapes::Counted call = call_in(request);
      const RhsUse rhs = *call.traits.rhs;
      const Choice before = runtime.explain(call.shape, options_.dtype, rhs).choice;
      answers.push_back(fields_of(before));
      answers.back()["layout"] = space.layout_of(before);
      const tuning::Workload workload = tuning::workload_of(call, options_.dtype, runtime.device());
      if (!request.contains("config") || tuning::too_large_for(runtime.device(), workload))
        continue;
      const Choice after{parse_config(request.at("config").get<std::string>()),
                         parse_launch(request.at("launch").get<std::string>())};
      if (after == before) continue;
      comparisons.push_back({workload, rhs, before, after});
      places.push_back(answers.size() - 1);
    }

    time(comparisons, runtime.device());
    for (std::size_t i = 0; i < places.size(); ++i) {
      answers[places[i]].update({{"before_us", comparisons[i].before_us},
                                 {"after_us", comparisons[i].after_us},
                                 {"failure", comparisons[i].failure},
                                 {"is_faulty", comparisons[i].is_faulty}});
    }
    std::cout << text_of(answers, -1) << '\n';
    return kDone;
  }

 private:
  void time(std::vector<tuning::Comparison>& comparisons, const Device& device) const {
    ProgressLine line;
    tuning::ProcessPool pool(pool_settings(options_, device, 1));
    const double start = pool.now();
    const auto show = [&](std::size_t done) {
      const double left = static_cast<double>(rounds_.count) / static_cast<double>(done) - 1;
      line.show(title_, done, rounds_.count, (pool.now() - start) * left);
    };
    if (!tuning::compare(comparisons, rounds_, pool, show))
      throw Error(ErrorCode::Io, "interrupted");
  }

  DeviceOptions options_;
  std::string path_;
  std::string title_;
  tuning::Rounds rounds_;
};

}  // namespace

std::unique_ptr<Verb> make_compare() { return std::make_unique<CompareVerb>(); }

}  // namespace mlgo::cli
