#include <fmt/core.h>

#include <iostream>

#include "cli/device_options.hpp"
#include "cli/json.hpp"
#include "cli/progress.hpp"
#include "tuning/measure/clock.hpp"
#include "types/types.hpp"

namespace mlgo::cli {
namespace {

class PrecompileVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    command.add_flag("--transpose-a", like_.a.transposed, "For an A that is stored transposed");
    command.add_flag("--transpose-b", like_.b.transposed, "For a B that is stored transposed");
    command.add_flag("--column-major", column_major_, "For column-major matrices");
    command.add_flag("--requantize", like_.requantize, "For 8-bit types with 8-bit results");
    command.add_option("--shapes", files_, "Build just what the calls in these records need")
        ->type_name("FILE")
        ->excludes("--transpose-a", "--transpose-b", "--column-major", "--requantize");
    options_.declare(command);
    add_json(command, json_);
  }

  ExitStatus run() override {
    like_.dtype = options_.dtype;
    if (like_.requantize && !types::types_of(like_.dtype).is_integer()) {
      throw UsageError("--requantize needs an 8-bit type, such as --dtype qasymm8");
    }
    like_.order = column_major_ ? Order::ColumnMajor : Order::RowMajor;
    const Runtime runtime(options_.runtime);
    std::cerr << "Building for " << runtime.device().name << '\n';
    const double start = tuning::wall_seconds();
    std::size_t count = files_.empty() ? runtime.precompile(like_) : 0;
    for (const std::string& file : files_) count += runtime.precompile_shapes(file, like_.dtype);
    const double seconds = tuning::wall_seconds() - start;
    const char* const counted = files_.empty() ? "choices" : "calls";
    std::cout << (json_ ? text_of({{"device", runtime.device().name},
                                   {counted, count},
                                   {"seconds", seconds}})
                        : fmt::format("Built the kernels of {} {} in {}", count, counted,
                                      duration_text(seconds)))
              << '\n';
    return kDone;
  }

 private:
  DeviceOptions options_;
  Problem like_;
  std::vector<std::string> files_;
  bool column_major_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_precompile() { return std::make_unique<PrecompileVerb>(); }

}  // namespace mlgo::cli
