#pragma once

#include <cstddef>
#include <vector>

#include "tuning/search/search_policy.hpp"
#include "tuning/search/space.hpp"

namespace mlgo::tuning {

/// A candidate that is worth building, and the cases on which to time it first.
struct Proposal {
  Choice choice;
  RhsUse rhs = RhsUse::Changing;
  std::vector<std::size_t> cases;
};

/// Says which candidates to build next. A forest learns from every time so far how far behind the
/// best a choice is on a shape. It then rates random walks from the winners, and the candidates of
/// the kernels' lists that are not built yet, by the gain that can be expected of each.
class Explorer {
 public:
  /// A new candidate is first timed on this many cases.
  static constexpr std::size_t kFirstCases = 4;

  /// The search of one use of the RHS ends when `patience` new candidates in a row gain nothing.
  Explorer(const ResultTable& results, const Space& space, Suits suits, std::size_t patience)
      : results_(results), space_(space), suits_(std::move(suits)), patience_(patience) {}

  /// At most `count`, the likeliest first. None once the search has ended.
  std::vector<Proposal> propose(std::size_t count);

  /// How many more candidates it would try, if none of them gained.
  std::size_t tries_left() const;

 private:
  std::size_t tries_left(RhsUse rhs) const;

  const ResultTable& results_;
  const Space& space_;
  Suits suits_;
  std::size_t patience_;
  bool has_run_dry_ = false;
};

}  // namespace mlgo::tuning
