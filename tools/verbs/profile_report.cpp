#include "verbs/profile_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/json.hpp"
#include "shapes/record_format.hpp"

namespace mlgo::cli {
namespace {

using ProfileRow = ProfileReport::Row;

double total_us_of(const std::vector<ProfileRow>& rows) {
  double total = 0;
  for (const ProfileRow& row : rows) total += row.total_us();
  return total;
}

double share_of(const ProfileRow& row, double total_us) {
  return total_us > 0 ? row.total_us() / total_us : 0;
}

double gflops_in(const ProfileRow& row) {
  return shapes::flops(row.call.entry.shape) / row.us / 1e3;
}

/// Choices are long, so the table has numbers for them.
class ChoiceNumbers {
 public:
  std::string of(const Choice& choice) {
    const auto place = std::find(choices_.begin(), choices_.end(), choice) - choices_.begin();
    if (static_cast<std::size_t>(place) == choices_.size()) choices_.push_back(choice);
    return fmt::format("#{}", place + 1);
  }

  std::string legend() const {
    std::string text;
    for (std::size_t i = 0; i < choices_.size(); ++i) {
      text += fmt::format("#{:<3}{} {}\n", i + 1, to_string(choices_[i].config),
                          to_string(choices_[i].launch));
    }
    return text;
  }

 private:
  std::vector<Choice> choices_;
};

}  // namespace

std::string ProfileReport::text() const {
  const double total_us = total_us_of(rows);
  std::string text = fmt::format("Device: {} ({})\n\n", printable(device.name), device.ip);
  text += fmt::format("{:<20}{:>8}{:>11}{:>11}{:>7}{:>9}{:>7}  {:<7}{:<11}{}\n", "shape", "calls",
                      "us a call", "total ms", "share", "GFLOP/s", "GB/s", "kernel", "runner-up",
                      "call");
  ChoiceNumbers numbers;
  bool has_faster = false;
  for (const ProfileRow& row : rows) {
    const shapes::Counted& entry = row.call.entry;
    const std::string chosen = numbers.of(row.explanation.choice);
    std::string runner_up = "-";
    if (row.runner_up) {
      runner_up =
          fmt::format("{} {:.2f}x", numbers.of(row.runner_up->choice), row.runner_up->us / row.us);
      has_faster |= row.runner_up->us < row.us;
    }
    text += fmt::format("{:<20}{:>8}{:>11.1f}{:>11.2f}{:>6.1f}%{:>9.1f}{:>7.1f}  {:<7}{:<11}{}{}\n",
                        shapes::name_of(entry.shape), entry.count, row.us, row.total_us() / 1e3,
                        100 * share_of(row, total_us), gflops_in(row), row.bytes / row.us / 1e3,
                        chosen, runner_up, name_of(entry.traits),
                        row.call.rows > 1 ? fmt::format(", for {} shapes", row.call.rows) : "");
  }
  text += '\n' + numbers.legend();
  text += fmt::format("\nTimed again on their own, the calls take {:.1f} ms.", total_us / 1e3);
  if (program_seconds) text += fmt::format(" The program ran for {:.1f} s.", *program_seconds);
  text += "\nA runner-up's figure is its time over the chosen kernel's.";
  if (has_faster)
    text += " Under 1, it may be noise:\n`mlgo learn` checks that, and searches further.";
  return text + '\n';
}

std::string ProfileReport::json() const {
  using tables::Column;
  const double total_us = total_us_of(rows);
  Json report = {{"device", device.name},
                 {"ip", device.ip},
                 {"driver", device.driver},
                 {"program_seconds", program_seconds ? Json(*program_seconds) : Json()},
                 {"total_us", total_us},
                 {"rows", Json::array()},
                 {"failures", failures}};
  for (const ProfileRow& row : rows) {
    const shapes::Counted& entry = row.call.entry;
    Json fields = fields_of(entry.shape);
    fields.update({{"dtype", cell_of(entry, Column::Dtype)},
                   {"rhs", cell_of(entry, Column::Rhs)},
                   {"transpose", cell_of(entry, Column::Transpose)},
                   {"options", cell_of(entry, Column::Options)},
                   {"shapes", row.call.rows},
                   {"calls", entry.count},
                   {"us", row.us},
                   {"total_us", row.total_us()},
                   {"share", share_of(row, total_us)},
                   {"gflops", gflops_in(row)},
                   {"gb_per_s", row.bytes / row.us / 1e3}});
    fields.update(fields_of(row.explanation.choice));
    fields["origin"] = row.explanation.origin;
    fields["runner_up"] = row.runner_up ? fields_of(row.runner_up->choice) : Json();
    if (row.runner_up) fields["runner_up"]["us"] = row.runner_up->us;
    report["rows"].push_back(fields);
  }
  return text_of(report) + '\n';
}

}  // namespace mlgo::cli
