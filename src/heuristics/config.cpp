#include "mlgo/config.hpp"

#include <algorithm>
#include <utility>

#include "heuristics/fields.hpp"
#include "heuristics/names.hpp"

namespace mlgo {
namespace heuristics {
namespace {

constexpr auto kPrintedGemmTypes =
    name_all<GemmType>("", "Native", "Reshaped_Only_RHS", "Reshaped");
constexpr auto kConfigPrefixes =
    name_all<GemmType>("a family", "Native", "ReshapedOnlyRHS", "Reshaped");

[[noreturn]] void refuse_config(std::string_view text, const std::string& reason) {
  throw Error(ErrorCode::Parse, "bad config " + quote(text) + ": " + reason);
}

std::string field_names(GemmType family) {
  std::vector<std::string> names;
  for (const ConfigField& field : kConfigFields) {
    if (field.belongs_to(family)) names.emplace_back(field.name);
  }
  return join(names, " and ");
}

/// Reads the `name: value` pairs between the braces of `text`, in any order.
Config read_fields(GemmType family, std::string_view pairs, std::string_view text) {
  Config config{family};
  std::array<bool, std::size(kConfigFields)> is_set{};
  while (!pairs.empty()) {
    const std::size_t comma = std::min(pairs.find(','), pairs.size());
    const std::string_view pair = trim(pairs.substr(0, comma));
    pairs.remove_prefix(std::min(comma + 1, pairs.size()));
    if (pair.empty()) continue;

    const std::size_t colon = pair.find(':');
    if (colon == pair.npos) refuse_config(text, "expected 'name: value', saw " + quote(pair));
    const std::string_view name = trim(pair.substr(0, colon));
    const auto* field =
        std::find_if(std::begin(kConfigFields), std::end(kConfigFields), [&](const auto& known) {
          return known.belongs_to(family) && equal_ignoring_case(known.name, name);
        });
    if (field == std::end(kConfigFields)) {
      refuse_config(text, "its fields are " + field_names(family) + ", not " + quote(name));
    }
    if (std::exchange(is_set[field - kConfigFields], true)) {
      refuse_config(text, quote(name) + " is given twice");
    }
    const auto value = to_integer(trim(pair.substr(colon + 1)));
    if (!value || (field->is_flag() && *value > 1)) {
      const std::string wanted = field->is_flag() ? "0 or 1" : "an integer from 0 to 2147483647";
      refuse_config(text, "expected " + wanted + " in " + quote(pair));
    }
    field->set(config, *value);
  }
  for (const ConfigField& field : kConfigFields) {
    if (field.belongs_to(family) && !is_set[&field - kConfigFields]) {
      refuse_config(text, quote(field.name) + " is missing");
    }
  }
  return config;
}

}  // namespace

std::uint32_t ConfigField::get(const Config& config) const {
  return std::visit([&](auto field) -> std::uint32_t { return config.*field; }, member);
}

void ConfigField::set(Config& config, std::uint32_t value) const {
  std::visit([&](auto field) { config.*field = value; }, member);
}

}  // namespace heuristics

bool operator==(const Config& left, const Config& right) {
  for (const auto& field : heuristics::kConfigFields) {
    if (field.belongs_to(left.family) && field.get(left) != field.get(right)) return false;
  }
  return left.family == right.family;
}

std::string to_string(GemmType family) {
  return std::string(heuristics::kPrintedGemmTypes[family]);
}

std::string to_string(const Config& config) {
  std::string text = std::string(heuristics::kConfigPrefixes[config.family]) + ":{";
  for (const auto& field : heuristics::kConfigFields) {
    if (!field.belongs_to(config.family)) continue;
    text.append(field.name).append(": ").append(std::to_string(field.get(config))).append(", ");
  }
  // ACL ends Native alone with a comma, and scripts match its strings.
  if (config.family != GemmType::Native) text.resize(text.size() - 2);
  return text + "}";
}

Config parse_config(std::string_view text) {
  using namespace heuristics;
  text = trim(text);
  const std::size_t colon = text.find(':');
  const std::string_view body = colon == text.npos ? "" : trim(text.substr(colon + 1));
  if (body.size() < 2 || body.front() != '{' || body.back() != '}') {
    refuse_config(text, "expected the form 'Native:{m0: 4, n0: 4, k0: 4}'");
  }
  const std::string_view prefix = trim(text.substr(0, colon));
  const auto family = kConfigPrefixes.find(prefix);
  if (!family) {
    refuse_config(text, "expected " + kConfigPrefixes.describe() + ", saw " + quote(prefix));
  }
  return read_fields(*family, body.substr(1, body.size() - 2), text);
}

}  // namespace mlgo
