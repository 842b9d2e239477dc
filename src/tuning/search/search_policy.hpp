#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "tuning/search/result_table.hpp"
#include "tuning/search/search_space.hpp"

namespace mlgo::tuning {

using Suits = std::function<bool(const Choice&, const Shape&)>;

/// A candidate that is worth timing on a case.
struct Prospect {
  std::size_t candidate = 0;
  double slowdown = 1;     ///< Its likely time over the case's best.
  bool is_proven = false;  ///< It has done well on similar shapes.
};

/// Says what to measure next, from how candidates did on similar shapes.
///
/// All constant-RHS leaves must share one packed layout, even on shapes where another is faster.
/// So a candidate in a leading layout needs only to beat the others in that layout.
class SearchPolicy {
 public:
  SearchPolicy(const ResultTable& results, Mode mode, Suits suits)
      : results_(results), mode_(mode), suits_(std::move(suits)) {}

  /// Looks again at which layouts do best over all the cases.
  void choose_leading_layouts();

  /// The unmeasured candidates that might win, built or not, the most promising first.
  std::vector<Prospect> prospects(std::size_t case_number) const;

  /// The winners, their close rivals and the incumbent, if they have been timed too few times.
  std::vector<Prospect> unconfirmed(std::size_t case_number) const;

  /// A case's best time. Until candidates have been compared on it, this is an estimate from
  /// similar shapes, or 0 if there are none.
  double likely_best_us(std::size_t case_number) const;

  /// The time that a candidate has to beat on a case, or kNever.
  double time_to_beat(const Case& measured, std::size_t candidate) const;

 private:
  struct Neighbour {
    const Case* measured;
    double distance;
  };
  struct Forecast {
    double slowdown = 1;  ///< Over the best of all.
    double likely = 1;    ///< Over the time to beat.
    double hopeful = 1;   ///< The same, if all goes its way.
    bool has_witness = false;
    double closest = kNever;  ///< The least over the time to beat that a witness has seen.
  };

  std::vector<Neighbour> neighbours_of(std::size_t case_number, std::size_t least_results) const;
  Forecast forecast(std::size_t candidate, const std::vector<Neighbour>& neighbours) const;

  const ResultTable& results_;
  Mode mode_;
  Suits suits_;
  std::vector<std::size_t> leading_layouts_;
};

}  // namespace mlgo::tuning
