#include "cli/device_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "base/text.hpp"
#include "mlgo/error.hpp"
#include "shapes/reader.hpp"
#include "tuning/measure/workload.hpp"
#include "tuning/search/spread.hpp"

namespace mlgo::cli {
namespace {

constexpr std::uint32_t kDefaultSpread = 200;

}  // namespace

void DeviceOptions::declare(CLI::App& command) {
  add_device(command, runtime.device);
  add_mlgo_file(command, runtime.mlgo_file);
  add_dtype(command, dtype);
}

void ForcedChoice::declare(CLI::App& command) {
  add_parsed(
      command, "--config", [this](const std::string& text) { config_ = parse_config(text); },
      "Bypass the trees with this config, as printed")
      ->type_name("CONFIG");
  add_parsed(
      command, "--launch", [this](const std::string& text) { launch_ = parse_launch(text); },
      "Its launch parameters, as printed")
      ->type_name("LAUNCH");
}

std::optional<Choice> ForcedChoice::get() const {
  if (launch_ && !config_) throw UsageError("--launch needs --config");
  if (!config_) return std::nullopt;
  return Choice{*config_, launch_.value_or(Launch{})};
}

void ShapeOptions::declare(CLI::App& command) {
  command
      .add_option(
          "--shapes", files_,
          "Records, or CSV files with the columns m, n, k and optionally b, count and dtype")
      ->type_name("FILE");
  add_parsed(
      command, "--spread", [this](const std::string& text) { spread_ = parse_whole_number(text); },
      fmt::format("Add this many built-in network shapes. Default: {} if there is no --shapes",
                  kDefaultSpread))
      ->type_name("N");
  add_parsed(
      command, "--min-gflop", [this](const std::string& text) { min_gflop_ = parse_amount(text); },
      "Leave out smaller shapes")
      ->type_name("X");
  add_parsed(
      command, "--max-gflop", [this](const std::string& text) { max_gflop_ = parse_amount(text); },
      "Leave out shapes of this size and above")
      ->type_name("X");
}

bool ShapeOptions::in_range(const Shape& shape, double max_gflop) const {
  const double gflop = shapes::flops(shape) / 1e9;
  return gflop >= min_gflop_ && gflop < max_gflop;
}

std::vector<Shape> ShapeOptions::spread_for(const Device& device, DataType dtype) const {
  const std::uint32_t count = spread_.value_or(files_.empty() ? kDefaultSpread : 0);
  if (count > shapes::kMaxShapes) throw UsageError("--spread is above the limit of 1,000,000");
  // These keep the largest shape to some tens of milliseconds.
  const bool is_large_gpu = device.is_gpu && device.compute_units >= 40;
  const double max_gflop = max_gflop_.value_or(is_large_gpu ? 400 : 4);
  const std::size_t max_elements = std::size_t{1} << (is_large_gpu ? 28 : 26);
  return tuning::spread(
      count,
      [&](const Shape& shape) {
        const tuning::Workload workload{shape, dtype};
        using tuning::Operand;
        // Block-quantised weights are small, and the largest give a model's scores for each token.
        const std::size_t of_b = workload.has_blocks() ? workload.bytes(Operand::B) / sizeof(float)
                                                       : workload.elements(Operand::B);
        return in_range(shape, max_gflop) && !tuning::too_large_for(device, workload) &&
               std::max({workload.elements(Operand::A), of_b, workload.elements(Operand::C)}) <=
                   max_elements;
      },
      types::types_of(dtype).has_blocks() ? tuning::Networks::LanguageModels
                                          : tuning::Networks::Any);
}

std::vector<shapes::Counted> ShapeOptions::select(const Device& device, DataType dtype) const {
  const auto [given, warnings] = shapes::load(files_);
  for (const std::string& warning : warnings) warn(warning);
  shapes::Table table;
  std::size_t out_of_range = 0;
  for (shapes::Counted entry : given.entries()) {
    const DataType own = entry.traits.dtype.value_or(dtype);
    entry.traits.dtype = own;
    if (!in_range(entry.shape, max_gflop_.value_or(HUGE_VAL))) {
      ++out_of_range;
    } else if (const auto reason = tuning::too_large_for(device, {entry.shape, own})) {
      warn("left out: " + *reason);
    } else {
      table.add(entry);
    }
  }
  if (out_of_range > 0) {
    std::cerr << fmt::format("{} of {} shapes are outside --min-gflop and --max-gflop\n",
                             out_of_range, given.entries().size());
  }
  for (const Shape& shape : spread_for(device, dtype)) table.add({shape, 1, {dtype}});
  if (table.entries().empty())
    throw Error(ErrorCode::InvalidArgument, "no shape is left to measure");
  return table.entries();
}

void declare_rhs_uses(CLI::App& command, std::vector<RhsUse>& uses) {
  uses = {RhsUse::Changing, RhsUse::Constant};
  const auto store = [&uses](const std::string& text) {
    if (equal_ignoring_case(text, "both")) return;
    try {
      uses = {parse_rhs_use(text)};
    } catch (const Error&) {
      throw UsageError("expected constant, changing or both, saw " + quote(text));
    }
  };
  add_parsed(command, "--rhs", store,
             "constant (packed once), changing (packing counts) or both (default)")
      ->type_name("USE");
}

std::vector<RhsUse> uses_for(DataType dtype, std::vector<RhsUse> wanted) {
  if (!types::types_of(dtype).has_blocks()) return wanted;
  if (wanted == std::vector{RhsUse::Changing}) {
    throw UsageError("block-quantised weights are packed once, so --rhs cannot be changing");
  }
  return {RhsUse::Constant};
}

std::vector<RhsUse> uses_for(const shapes::Counted& entry, const std::vector<RhsUse>& wanted) {
  const shapes::Traits& traits = entry.traits;
  const bool has_blocks = traits.dtype && types::types_of(*traits.dtype).has_blocks();
  const std::optional<RhsUse> own = has_blocks ? RhsUse::Constant : traits.rhs;
  if (!own) return wanted;
  if (std::find(wanted.begin(), wanted.end(), *own) == wanted.end()) return {};
  return {*own};
}

void warn(const std::string& message) {
  std::cerr << "warning: " << printable_lines(message) << '\n';
}

}  // namespace mlgo::cli
