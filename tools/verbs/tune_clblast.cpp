#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/json.hpp"
#include "heuristics/fields.hpp"
#include "opencl/devices.hpp"
#include "verbs/tune_report.hpp"

namespace mlgo::cli {
namespace {

using NamedValues = std::vector<std::pair<std::string, std::uint32_t>>;

std::string upper(std::string_view name) {
  std::string text(name);
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

void add(NamedValues& /*parameters*/, const std::string& /*name*/, Kernel /*listed_apart*/) {}

void add(NamedValues& parameters, const std::string& name, std::uint32_t value) {
  parameters.emplace_back(name, value);
}

template <std::size_t Size>
void add(NamedValues& parameters, const std::string& name,
         const std::array<std::uint32_t, Size>& values) {
  for (std::size_t i = 0; i < Size; ++i) add(parameters, name + std::to_string(i), values[i]);
}

Json clblast_fields_of(const Device& device) {
  const char* type = device.is_gpu ? "GPU" : "CPU";
  const std::string architecture =
      device.compute_capability == 0
          ? ""
          : fmt::format("SM{}.{}", device.compute_capability / 10, device.compute_capability % 10);
  return {{"clblast_device_type", type},
          {"clblast_device_vendor", device.vendor},
          {"clblast_device_architecture", architecture},
          {"clblast_device_name", device.name},
          {"device", device.name},
          {"platform_vendor", opencl::platform_text(device.id, CL_PLATFORM_VENDOR)},
          {"platform_version", opencl::platform_text(device.id, CL_PLATFORM_VERSION)},
          {"device_vendor", device.vendor},
          {"device_type", type},
          {"device_core_clock", std::to_string(device.clock_mhz)},
          {"device_compute_units", std::to_string(device.compute_units)},
          {"device_extra_info", architecture}};
}

/// The times and choices of one family, the fastest first.
std::vector<std::pair<double, Choice>> ranking(const tuning::ResultTable& results,
                                               const tuning::Case& measured, GemmType family) {
  std::vector<std::pair<double, Choice>> ranked;
  for (const auto& [candidate, cell] : measured.cells) {
    const Choice& choice = results.candidates()[candidate].choice;
    if (choice.config.family == family && cell.time_us != tuning::kNever) {
      ranked.emplace_back(cell.time_us / 1e3, choice);
    }
  }
  std::sort(ranked.begin(), ranked.end(),
            [](const auto& left, const auto& right) { return left.first < right.first; });
  return ranked;
}

Json file_for(const tuning::Workload& workload, const std::string& family,
              const std::vector<std::pair<double, Choice>>& ranked, const Json& device) {
  const std::size_t precision = 8 * tuning::element_bytes(workload.dtype, tuning::Operand::A);
  const auto& [best_ms, best] = ranked.front();
  Json file = {
      {"kernel_family", family},
      {"precision", std::to_string(precision)},
      {"best_kernel", to_string(best.launch.kernel)},
      {"best_time", fmt::format("{:.4f}", best_ms)},
      {"best_parameters", fmt::format("{} PRECISION={}", parameters_text(best), precision)},
      {"arg_m", std::to_string(workload.shape.m)},
      {"arg_n", std::to_string(workload.shape.n)},
      {"arg_k", std::to_string(workload.shape.k)},
      {"arg_alpha", "1.00"},
      {"arg_beta", "0.00"}};
  if (workload.shape.b > 1) file["arg_batch_count"] = std::to_string(workload.shape.b);
  file.update(device);
  for (const auto& [time_ms, choice] : ranked) {
    Json parameters = {{"PRECISION", precision}};
    for (const auto& [name, value] : parameters_of(choice)) parameters[name] = value;
    file["results"].push_back({{"kernel", to_string(choice.launch.kernel)},
                               {"time", time_ms},
                               {"parameters", parameters}});
  }
  return file;
}

}  // namespace

NamedValues parameters_of(const Choice& choice) {
  NamedValues parameters;
  for (const heuristics::ConfigField& field : heuristics::kConfigFields) {
    if (field.belongs_to(choice.config.family))
      add(parameters, upper(field.name), field.get(choice.config));
  }
  for (const heuristics::LaunchField& field : heuristics::kLaunchFields) {
    std::visit([&](auto member) { add(parameters, upper(field.name), choice.launch.*member); },
               field.member);
  }
  return parameters;
}

std::string parameters_text(const Choice& choice) {
  std::string text;
  for (const auto& [name, value] : parameters_of(choice)) {
    if (value != 0) text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  }
  return text;
}

void write_clblast_json(const tuning::ResultTable& results, const Device& device,
                        const std::string& folder) {
  const Json description = clblast_fields_of(device);
  for (const tuning::Case& measured : results.cases()) {
    for (const GemmType type : {GemmType::Native, GemmType::ReshapedOnlyRhs, GemmType::Reshaped}) {
      const auto ranked = ranking(results, measured, type);
      if (ranked.empty()) continue;
      const tuning::Workload& workload = measured.workload;
      const std::string family = to_lower(to_string(type));
      const std::string path =
          fmt::format("{}/mlgo_{}_{}_{}_{}.json", folder, family, shapes::name_of(workload.shape),
                      to_string(measured.rhs), to_lower(to_string(workload.dtype)));
      replace_file(path, text_of(file_for(workload, family, ranked, description)) + '\n');
    }
  }
}

}  // namespace mlgo::cli
