#include "cli/parameters.hpp"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <utility>

namespace mlgo::cli {
namespace {

template <typename Number>
bool read_all_of(const std::string& text, Number& number) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end;
}

}  // namespace

std::uint32_t parse_whole_number(const std::string& text) {
  std::uint32_t number = 0;
  if (!read_all_of(text, number)) {
    throw UsageError("expected a whole number from 0 to 4294967295, saw '" + text + "'");
  }
  return number;
}

double parse_amount(const std::string& text) {
  double number = 0;
  if (!read_all_of(text, number) || !std::isfinite(number) || number < 0) {
    throw UsageError("expected a number that is not negative, saw '" + text + "'");
  }
  return number;
}

Parameter& Parameters::add(std::string names, std::function<void(const std::string&)> store,
                           std::string help) {
  return parameters_.emplace_back(
      Parameter{std::move(names), std::move(help), Parameter::Takes::One, std::move(store)});
}

Parameter& Parameters::flag(std::string names, bool& target, std::string help) {
  Parameter& parameter = add(
      std::move(names), [&target](const std::string&) { target = true; }, std::move(help));
  parameter.takes = Parameter::Takes::Nothing;
  return parameter;
}

Parameter& Parameters::add(std::string names, std::string& target, std::string help) {
  return add(
      std::move(names), [&target](const std::string& text) { target = text; }, std::move(help));
}

Parameter& Parameters::add(std::string names, std::vector<std::string>& target, std::string help) {
  Parameter& parameter = add(
      std::move(names), [&target](const std::string& text) { target.push_back(text); },
      std::move(help));
  parameter.takes = Parameter::Takes::Many;
  return parameter;
}

Parameter& Parameters::add(std::string names, std::uint32_t& target, std::string help) {
  return add(
      std::move(names), [&target](const std::string& text) { target = parse_whole_number(text); },
      std::move(help));
}

Parameter& Parameters::add(std::string names, double& target, std::string help) {
  return add(
      std::move(names), [&target](const std::string& text) { target = parse_amount(text); },
      std::move(help));
}

Parameter& Parameters::json(bool& target) { return flag("--json", target, "Report as JSON"); }

Parameter& Parameters::mlgo_file(std::string& target) {
  if (const char* path = std::getenv("MLGO_FILE")) target = path;
  return add("--mlgo-file", target, "Heuristics to use ahead of the shipped ones [MLGO_FILE]")
      .value("FILE");
}

Parameter& Parameters::device(std::string& target) {
  return add("--device", target, "gpu, cpu, an index or part of a name [MLGO_DEVICE]")
      .value("DEVICE");
}

Parameter& Parameters::dtype(DataType& target) {
  const auto store = [&target](const std::string& text) { target = parse_data_type(text); };
  return add("--dtype", store, "f32 (default), f16 or qasymm8").value("TYPE");
}

Parameter& Parameters::shapes(std::vector<std::string>& target) {
  return add("--shapes", target, "CSV files with the columns m, n, k and optionally b and count")
      .value("FILE");
}

Parameter& Parameters::sizes(std::vector<std::uint32_t>& target) {
  const auto store = [&target](const std::string& text) {
    target.push_back(parse_whole_number(text));
  };
  Parameter& parameter = add("SIZES", store, "M N K [B]");
  parameter.takes = Parameter::Takes::Many;
  return parameter;
}

Shape shape_of(const std::vector<std::uint32_t>& sizes) {
  if (sizes.size() != 3 && sizes.size() != 4) throw UsageError("expected the sizes M N K [B]");
  return {sizes[0], sizes[1], sizes[2], sizes.size() == 4 ? sizes[3] : 1};
}

}  // namespace mlgo::cli
