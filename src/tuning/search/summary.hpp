#pragma once

#include <cstddef>
#include <string>

#include "tuning/search/result_table.hpp"

namespace mlgo::tuning {

/// What a run found for one use of the RHS.
struct Summary {
  RhsUse rhs = RhsUse::Changing;
  std::size_t shapes = 0;
  std::size_t measured = 0;
  std::size_t compared = 0;     ///< Those on which the incumbent was timed too.
  std::size_t unconfirmed = 0;  ///< Those left out, as it lost and was timed only once.

  // The incumbents' time over the winners'. Both weigh shapes by their counts.
  double geomean_gain = 1;
  double total_gain = 1;

  /// For a constant RHS: the one packed layout that the winners above were limited to.
  std::string layout;

  /// Noise alone makes the best of many look a little faster.
  bool is_better() const { return geomean_gain > 1.03 || total_gain > 1.03; }
};

Summary summarise(const ResultTable& results, RhsUse rhs);

}  // namespace mlgo::tuning
