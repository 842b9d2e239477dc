#include "tuning/search/result_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "measurements/combine.hpp"
#include "measurements/format.hpp"
#include "tuning/measure/unfinished.hpp"

namespace mlgo::tuning {

std::string name_of(const Choice& choice, RhsUse rhs) {
  return to_string(choice.config) + to_string(choice.launch) + to_string(rhs);
}

double Case::time_of(std::size_t candidate) const {
  const auto cell = cells.find(candidate);
  return cell == cells.end() ? kNever : cell->second.time_us;
}

double Case::best_in(std::size_t layout) const {
  return layout < layout_best_us.size() ? layout_best_us[layout] : kNever;
}

double Case::incumbent_us() const {
  const auto cell = incumbent ? cells.find(*incumbent) : cells.end();
  if (cell == cells.end()) return kNever;
  return incumbent == winner || cell->second.careful_us.size() > 1 ? cell->second.time_us : kNever;
}

std::optional<std::size_t> ResultTable::find(const Choice& choice, RhsUse rhs) const {
  const auto found = candidate_numbers_.find(name_of(choice, rhs));
  return found == candidate_numbers_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t ResultTable::add(const Choice& choice, RhsUse rhs, const gemm::ChoiceTraits& traits,
                             bool is_listed) {
  const std::size_t layout = layouts_.try_emplace(traits.rhs_layout, layouts_.size()).first->second;
  candidates_.push_back({choice, rhs, traits, is_listed, layout});
  return candidate_numbers_[name_of(choice, rhs)] = candidates_.size() - 1;
}

void ResultTable::add(Case new_case) {
  case_numbers_[{shapes::key_of(new_case.workload.shape), new_case.rhs}] = cases_.size();
  cases_.push_back(std::move(new_case));
}

std::vector<std::size_t> ResultTable::layouts_by_merit() const {
  constexpr double kUnmeasured = 4;
  std::vector<double> loss(layouts_.size());
  for (const Case& each : cases_) {
    if (each.rhs != RhsUse::Constant || !each.winner) continue;
    for (std::size_t layout = 0; layout < loss.size(); ++layout) {
      loss[layout] +=
          each.weight() * std::log(std::min(each.best_in(layout) / each.best_us, kUnmeasured));
    }
  }
  std::vector<std::size_t> layouts(loss.size());
  std::iota(layouts.begin(), layouts.end(), 0);
  std::stable_sort(layouts.begin(), layouts.end(),
                   [&](std::size_t left, std::size_t right) { return loss[left] < loss[right]; });
  return layouts;
}

void ResultTable::set_ready(std::size_t candidate) {
  Candidate::State& state = candidates_[candidate].state;
  if (state == Candidate::State::Unbuilt) state = Candidate::State::Ready;
}

void ResultTable::rank(Case& ranked) const {
  ranked.winner.reset();
  ranked.best_us = kNever;
  ranked.layout_best_us.assign(layouts_.size(), kNever);
  for (const auto& [candidate, cell] : ranked.cells) {
    double& layout_best_us = ranked.layout_best_us[candidates_[candidate].layout];
    layout_best_us = std::min(layout_best_us, cell.time_us);
    if (cell.time_us < ranked.best_us) {
      ranked.winner = candidate;
      ranked.best_us = cell.time_us;
    }
  }
}

void ResultTable::disqualify(const Choice& choice, const std::string& reason) {
  for (const RhsUse rhs : {RhsUse::Constant, RhsUse::Changing}) {
    const std::optional<std::size_t> number = find(choice, rhs);
    if (!number) continue;
    candidates_[*number].state = Candidate::State::Disqualified;
    candidates_[*number].failure = reason;
    for (Case& each : cases_) {
      if (each.cells.erase(*number) != 0) rank(each);
    }
  }
}

void ResultTable::set_unfinished(const Choice& choice, double seconds) {
  for (const RhsUse rhs : {RhsUse::Constant, RhsUse::Changing}) {
    const std::optional<std::size_t> number = find(choice, rhs);
    if (!number || candidates_[*number].state == Candidate::State::Disqualified) continue;
    Candidate& candidate = candidates_[*number];
    candidate.state = Candidate::State::Unbuilt;
    candidate.unfinished_seconds = std::max(candidate.unfinished_seconds, seconds);
  }
}

void ResultTable::record(std::size_t case_number, std::size_t candidate, const Outcome& outcome) {
  Candidate& tried = candidates_[candidate];
  if (tried.state == Candidate::State::Disqualified) return;
  if (outcome.status != Status::Ok) {
    tried.failure = measurements::to_string(outcome.status) + ": " + outcome.reason;
  }
  if (measurements::disqualifies(outcome.status)) return disqualify(tried.choice, tried.failure);
  if (outcome.unfinished_seconds > 0)
    return set_unfinished(tried.choice, outcome.unfinished_seconds);

  Cell& cell = cases_[case_number].cells[candidate];
  if (outcome.status == Status::Ok) {
    tried.unfinished_seconds = 0;
    if (!outcome.rough) cell.careful_us.push_back(outcome.time_us);
    cell.time_us =
        cell.careful_us.empty() ? outcome.time_us : measurements::median(cell.careful_us);
  } else {
    cell = {};
  }
  rank(cases_[case_number]);
}

measurements::Row ResultTable::row_for(std::size_t case_number, std::size_t candidate,
                                       const Outcome& outcome) const {
  const Case& measured = cases_[case_number];
  const Candidate& tried = candidates_[candidate];
  measurements::Row row;
  row.dtype = measured.workload.dtype;
  row.shape = measured.workload.shape;
  row.count = measured.count;
  row.rhs = tried.rhs;
  row.transposed = {measured.workload.transpose_a, measured.workload.transpose_b};
  row.choice = tried.choice;
  row.layout = tried.traits.rhs_layout;
  row.portable = tried.traits.portable;
  row.local_bytes = tried.traits.local_memory_bytes;
  row.work_group = tried.traits.work_group_size;
  row.source = tried.traits.source_hash;
  row.status = outcome.status;
  row.time_us = outcome.time_us;
  row.rough = outcome.rough;
  row.reason = outcome.reason;
  return row;
}

ResultTable::Resumed ResultTable::resume(const measurements::File& file,
                                         const measurements::Run& run) {
  Resumed resumed{0, file.warnings};
  std::size_t stale = 0;
  for (const auto& [earlier_run, rows] : file.sections) {
    if (!measurements::same_device(earlier_run, run)) {
      resumed.warnings.push_back(fmt::format(
          "{} earlier results are from {} with driver {}{}; they are kept apart from this run's",
          rows.size(), earlier_run.device, earlier_run.driver,
          earlier_run.pose.empty() ? "" : ", posing as " + earlier_run.pose));
      continue;
    }
    for (const measurements::Row& row : rows) {
      const std::optional<std::size_t> candidate = find(row.choice, row.rhs);
      if (!candidate || row.dtype != cases_.front().workload.dtype) continue;
      if (row.source != candidates_[*candidate].traits.source_hash) {
        ++stale;
        continue;
      }
      const auto found = case_numbers_.find({shapes::key_of(row.shape), row.rhs});
      const bool is_ours = found != case_numbers_.end() &&
                           row.transposed[0] == cases_[found->second].workload.transpose_a &&
                           row.transposed[1] == cases_[found->second].workload.transpose_b;
      const double unfinished_seconds = unfinished_seconds_of(row);
      if (!is_ours && !measurements::disqualifies(row.status) && unfinished_seconds == 0) continue;
      record(is_ours ? found->second : 0, *candidate,
             {row.status, row.reason, row.time_us, row.rough, unfinished_seconds});
      ++resumed.rows;
    }
  }
  if (stale > 0) {
    resumed.warnings.push_back(fmt::format(
        "{} earlier results are from another version of the kernels, and are not used", stale));
  }
  return resumed;
}

}  // namespace mlgo::tuning
