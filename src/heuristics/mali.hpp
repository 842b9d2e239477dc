#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace mlgo::heuristics {

/// The family of a Mali-G model that Arm Compute Library knows by name, such as `g76`.
inline std::optional<std::string_view> family_of_mali_model(std::string_view ip) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> models) {
    return std::find(models.begin(), models.end(), ip) != models.end();
  };
  if (is_one_of({"g31", "g51", "g51big", "g51lit", "g52", "g52lit", "g71", "g72", "g76"})) {
    return "bifrost";
  }
  if (is_one_of(
          {"g57", "g68", "g77", "g78", "g78ae", "g310", "g510", "g610", "g615", "g710", "g715"})) {
    return "valhall";
  }
  if (is_one_of({"g620", "g720"})) return "fifthgen";
  return std::nullopt;
}

}  // namespace mlgo::heuristics
