#include <fmt/core.h>

#include <iostream>

#include "device_options.hpp"
#include "heuristics/text.hpp"
#include "json.hpp"
#include "progress.hpp"
#include "tuning/clock.hpp"

namespace mlgo::cli {
namespace {

Activation parse_activation(const std::string& text) {
  constexpr std::pair<std::string_view, Activation> kNames[] = {{"none", Activation::None},
                                                                {"relu", Activation::Relu},
                                                                {"clamp", Activation::Clamp},
                                                                {"gelu", Activation::Gelu},
                                                                {"silu", Activation::Silu}};
  for (const auto& [name, activation] : kNames) {
    if (heuristics::equal_ignoring_case(text, name)) return activation;
  }
  throw UsageError("expected none, relu, clamp, gelu or silu, saw " + heuristics::quote(text));
}

class PrecompileVerb : public Verb {
 public:
  void declare(Parameters& parameters) override {
    parameters.flag("--transpose-a", like_.a.transposed, "For an A that is stored transposed");
    parameters.flag("--transpose-b", like_.b.transposed, "For a B that is stored transposed");
    parameters.flag("--column-major", column_major_, "For column-major matrices");
    parameters
        .add(
            "--activation",
            [this](const std::string& text) { like_.activation = parse_activation(text); },
            "none (default), relu, clamp, gelu or silu")
        .value("NAME");
    options_.declare(parameters);
    parameters.json(json_);
  }

  ExitStatus run() override {
    like_.dtype = options_.dtype;
    like_.order = column_major_ ? Order::ColumnMajor : Order::RowMajor;
    const Runtime runtime(options_.runtime);
    std::cerr << "Building for " << runtime.device().name << '\n';
    const double start = tuning::wall_seconds();
    const std::size_t choices = runtime.precompile(like_);
    const double seconds = tuning::wall_seconds() - start;
    std::cout << (json_ ? text_of({{"device", runtime.device().name},
                                   {"choices", choices},
                                   {"seconds", seconds}})
                        : fmt::format("Built the kernels of {} choices in {}", choices,
                                      duration_text(seconds)))
              << '\n';
    return kDone;
  }

 private:
  DeviceOptions options_;
  Problem like_;
  bool column_major_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_precompile() { return std::make_unique<PrecompileVerb>(); }

}  // namespace mlgo::cli
