#include <fmt/core.h>

#include <iostream>

#include "cli/device_options.hpp"
#include "cli/json.hpp"
#include "mlgo/error.hpp"
#include "tuning/measure/opencl_testbed.hpp"
#include "tuning/measure/race.hpp"

namespace mlgo::cli {
namespace {

/// All of C, unless that would take the host more than about a second.
tuning::Reference thorough_reference(const tuning::Workload& workload) {
  return {workload, std::clamp<std::size_t>(300'000'000 / workload.shape.k, 64, 1 << 22)};
}

class RunVerb : public Verb {
 public:
  void declare(CLI::App& command) override {
    add_sizes(command, sizes_)->required();
    command.add_flag("--verify", verify_, "Check all of the result, or as much as a second allows");
    forced_.declare(command);
    add_parsed(
        command, "--rhs", [this](const std::string& text) { uses_ = {parse_rhs_use(text)}; },
        "changing (default: packing counts) or constant (packed once)")
        ->type_name("USE");
    command.add_flag("--transpose-b", transpose_b_, "B is stored transposed");
    device_.declare(command);
    add_json(command, json_);
  }

  ExitStatus run() override {
    const Shape shape = shape_of(sizes_);
    if (shapes::flops(shape) == 0) throw UsageError("a size of 0 leaves nothing to time");
    const RhsUse rhs = uses_for(device_.dtype, uses_).front();
    const std::optional<Choice> forced = forced_.get();
    tuning::OpenClTestbed testbed(Runtime(device_.runtime), device_.dtype);
    const Device& device = testbed.runtime().device();
    const tuning::Workload workload =
        tuning::with_rotation({shape, device_.dtype, transpose_b_}, device, rhs);
    if (const auto reason = tuning::too_large_for(device, workload))
      throw Error(ErrorCode::Unsupported, *reason);

    testbed.reserve(workload);
    const auto [call, explanation] = testbed.plan(workload, rhs, forced);
    if (!json_)
      std::cout << "Device: " << device.name << '\n' << to_string(explanation) << std::endl;
    const tuning::Reference reference =
        verify_ ? thorough_reference(workload) : tuning::Reference::quick(workload, 64);
    if (const auto mismatch = testbed.check(call, reference).mismatch) {
      throw Error(ErrorCode::OpenCL, "a wrong result: " + *mismatch);
    }
    const double time_us = tuning::race({{&testbed, call}}, device).front();
    const double gflops = shapes::flops(shape) / time_us / 1e3;

    if (json_) {
      Json report = fields_of(shape);
      report.update(fields_of(explanation.choice));
      report.update({{"device", device.name},
                     {"rhs", to_string(rhs)},
                     {"origin", explanation.origin},
                     {"passed_over", explanation.passed_over},
                     {"elements_verified", reference.samples()},
                     {"us", time_us},
                     {"gflops", gflops}});
      std::cout << text_of(report) << '\n';
    } else {
      const bool is_whole = reference.samples() == workload.elements(tuning::Operand::C);
      std::cout << fmt::format(
          "Verified: all {} {} match the reference\nTime: {:.1f} us, {:.1f} GFLOP/s\n",
          reference.samples(), is_whole ? "elements" : "sampled elements", time_us, gflops);
    }
    return kDone;
  }

 private:
  DeviceOptions device_;
  ForcedChoice forced_;
  std::vector<std::uint32_t> sizes_;
  std::vector<RhsUse> uses_{RhsUse::Changing, RhsUse::Constant};
  bool transpose_b_ = false;
  bool verify_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Verb> make_run() { return std::make_unique<RunVerb>(); }

}  // namespace mlgo::cli
