#pragma once

#include <string>
#include <utility>
#include <vector>

#include "mlgo/device.hpp"
#include "tuning/search/result_table.hpp"
#include "tuning/tuner.hpp"

namespace mlgo::cli {

/// How `mlgo tune` ends.
struct TuneReport {
  /// What was measured for one data type.
  struct Part {
    DataType dtype;
    tuning::ResultTable results;
    tuning::TunerResult result{};
  };

  /// Throws an Error with the reasons if no candidate has a time.
  void require_a_result(bool was_interrupted) const;

  std::string text() const;
  std::string json() const;
  std::vector<std::string> warnings() const;
  tuning::TunerResult total() const;

  const Device& device;
  std::string output;
  double budget_seconds = tuning::kNever;
  std::vector<Part> parts{};  ///< The type with the most work comes last.
  double seconds = 0;
};

/// A choice as CLBlast lists one: `M0` and the like, each with a whole number.
std::vector<std::pair<std::string, std::uint32_t>> parameters_of(const Choice& choice);
/// `M0=8 N0=8 K0=4`, without those that are 0.
std::string parameters_text(const Choice& choice);

/// Writes one file for each shape, use of the RHS and family.
void write_clblast_json(const tuning::ResultTable& results, const Device& device,
                        const std::string& folder);

}  // namespace mlgo::cli
