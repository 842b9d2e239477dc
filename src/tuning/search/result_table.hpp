#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gemm/choice_traits.hpp"
#include "measurements/record.hpp"
#include "shapes/shape.hpp"
#include "tuning/measure/clock.hpp"
#include "tuning/measure/trial.hpp"

namespace mlgo::tuning {

/// A choice, for one use of the RHS.
struct Candidate {
  enum class State : std::uint8_t { Unbuilt, Ready, Disqualified };

  Choice choice;
  RhsUse rhs = RhsUse::Changing;
  gemm::ChoiceTraits traits;
  bool is_listed = true;  ///< By its kernel, or by the trees in use. If not, the search found it.

  // The table keeps these.
  std::size_t layout = 0;  ///< Numbers `traits.rhs_layout`.
  State state = State::Unbuilt;
  std::string failure;  ///< The last one.
  /// How long a trial had lasted when a budget cut it short. 0 once a later one has given a time.
  double unfinished_seconds = 0;
};

/// Tells candidates apart.
std::string name_of(const Choice& choice, RhsUse rhs);

/// What is known of one candidate on one case.
struct Cell {
  std::vector<double> careful_us;
  double time_us = kNever;  ///< As `measurements::combine` would give it. kNever if it was refused.
};

/// A shape, for one use of the RHS.
struct Case {
  Workload workload;
  RhsUse rhs = RhsUse::Changing;
  std::uint64_t count = 1;
  std::optional<std::size_t> incumbent;  ///< The candidate that the trees in use choose.

  // The table keeps these.
  std::map<std::size_t, Cell> cells;  ///< By candidate, without those disqualified.
  std::optional<std::size_t> winner;
  double best_us = kNever;
  std::vector<double> layout_best_us;

  /// A shape that is never run still counts for a little.
  double weight() const { return count == 0 ? 0.1 : static_cast<double>(count); }
  double time_of(std::size_t candidate) const;
  double best_in(std::size_t layout) const;
  /// The incumbent's time, or kNever if it lost on the word of one time, which may be disturbed.
  double incumbent_us() const;
};

/// The candidates and cases of one run, and all that has been measured of them.
class ResultTable {
 public:
  std::optional<std::size_t> find(const Choice& choice, RhsUse rhs) const;
  /// Returns the new candidate's number.
  std::size_t add(const Choice& choice, RhsUse rhs, const gemm::ChoiceTraits& traits,
                  bool is_listed = true);
  /// Cases come in order of size, the smallest first.
  void add(Case new_case);

  const std::vector<Candidate>& candidates() const { return candidates_; }
  const std::vector<Case>& cases() const { return cases_; }

  /// The packed layouts, by how well each would serve all the constant-RHS cases alone.
  std::vector<std::size_t> layouts_by_merit() const;

  void set_ready(std::size_t candidate);
  void record(std::size_t case_number, std::size_t candidate, const Outcome& outcome);
  measurements::Row row_for(std::size_t case_number, std::size_t candidate,
                            const Outcome& outcome) const;

  struct Resumed {
    std::size_t rows = 0;
    std::vector<std::string> warnings;  ///< About rows that cannot be used.
  };
  /// Takes what a file holds for this device and these kernel sources.
  Resumed resume(const measurements::File& file, const measurements::Run& run);

 private:
  void disqualify(const Choice& choice, const std::string& reason);
  void set_unfinished(const Choice& choice, double seconds);
  void rank(Case& ranked) const;

  std::vector<Candidate> candidates_;
  std::map<std::string, std::size_t> candidate_numbers_;
  std::map<std::string, std::size_t> layouts_;
  std::vector<Case> cases_;
  std::map<std::pair<shapes::Key, RhsUse>, std::size_t> case_numbers_;
};

}  // namespace mlgo::tuning
