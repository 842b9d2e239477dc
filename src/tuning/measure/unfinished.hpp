#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "tuning/measure/trial.hpp"

// A trial that a budget cut short. Its row is an ordinary refusal, which every release reads, and
// the reason tells a later run how long this one waited.
namespace mlgo::tuning {

inline constexpr std::string_view kUnfinishedAfter = "unfinished after ";

inline Outcome unfinished_after(double seconds) {
  const auto whole = static_cast<std::uint32_t>(std::ceil(seconds));
  Outcome outcome{Status::Refused, std::string(kUnfinishedAfter) + std::to_string(whole) + " s"};
  outcome.unfinished_seconds = whole;
  return outcome;
}

/// 0 for any other row.
inline double unfinished_seconds_of(const measurements::Row& row) {
  if (row.status != Status::Refused || row.reason.rfind(kUnfinishedAfter, 0) != 0) return 0;
  const std::string_view rest = std::string_view(row.reason).substr(kUnfinishedAfter.size());
  return to_integer(rest.substr(0, rest.find(' '))).value_or(0);
}

}  // namespace mlgo::tuning
