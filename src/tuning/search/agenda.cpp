#include "tuning/search/agenda.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace mlgo::tuning {
namespace {

using Queue = std::pair<RhsUse, std::vector<Choice>>;

/// The distinct choices, those that serve the most shapes first.
std::vector<Choice> by_popularity(const std::vector<Choice>& choices) {
  std::vector<std::pair<Choice, std::size_t>> tally;
  for (const Choice& choice : choices) {
    const auto entry = std::find_if(tally.begin(), tally.end(),
                                    [&](const auto& known) { return known.first == choice; });
    ++(entry == tally.end() ? tally.emplace_back(choice, 0) : *entry).second;
  }
  std::stable_sort(tally.begin(), tally.end(),
                   [](const auto& left, const auto& right) { return left.second > right.second; });
  std::vector<Choice> distinct;
  distinct.reserve(tally.size());
  for (const auto& entry : tally) distinct.push_back(entry.first);
  return distinct;
}

/// One call for each shape and use of the RHS, the smallest first.
std::vector<shapes::Counted> distinct_calls(std::vector<shapes::Counted> calls) {
  std::stable_sort(calls.begin(), calls.end(),
                   [](const auto& left, const auto& right) { return left.count > right.count; });
  std::map<std::pair<shapes::Key, RhsUse>, shapes::Counted> merged;
  for (const shapes::Counted& call : calls) {
    const auto [entry, is_new] =
        merged.try_emplace({shapes::key_of(call.shape), *call.traits.rhs}, call);
    if (!is_new) entry->second.count += std::min(call.count, UINT64_MAX - entry->second.count);
  }
  calls.clear();
  for (const auto& entry : merged) calls.push_back(entry.second);
  sort_by_size(calls);
  return calls;
}

std::vector<Choice> choices_in_use(const std::vector<shapes::Counted>& calls, DataType dtype,
                                   RhsUse rhs, const Runtime& runtime) {
  std::vector<Choice> choices;
  for (const shapes::Counted& call : calls) {
    if (call.traits.rhs == rhs) choices.push_back(runtime.explain(call.shape, dtype, rhs).choice);
  }
  return choices;
}

}  // namespace

void sort_by_size(std::vector<shapes::Counted>& shapes) {
  const auto rank = [](const shapes::Counted& entry) {
    return std::tuple(shapes::flops(entry.shape), shapes::key_of(entry.shape),
                      entry.traits.rhs != RhsUse::Changing);
  };
  std::stable_sort(shapes.begin(), shapes.end(),
                   [&](const auto& left, const auto& right) { return rank(left) < rank(right); });
}

Workload workload_of(const shapes::Counted& call, DataType dtype, const Device& device) {
  const RhsUse rhs = *call.traits.rhs;
  Workload workload{call.shape, dtype, rhs == RhsUse::Changing && call.traits.b_transposed};
  workload.transpose_a = call.traits.a_transposed;
  return with_rotation(workload, device, rhs);
}

Space space_for(const Agenda& agenda, const Runtime& runtime) {
  Space::Limits limits{agenda.is_for_defaults};
  if (agenda.keeps_layout) {
    const std::vector<Choice> in_use =
        by_popularity(choices_in_use(agenda.calls, agenda.dtype, RhsUse::Constant, runtime));
    if (!in_use.empty()) limits.layout_of = in_use.front();
  }
  return {runtime.device(), agenda.dtype, limits};
}

ResultTable results_for(const Agenda& agenda, const Space& space, const Runtime& runtime) {
  const Device& device = runtime.device();
  const std::vector<shapes::Counted> calls = distinct_calls(agenda.calls);

  std::map<RhsUse, std::vector<Choice>> incumbents;
  std::vector<Queue> queues;
  for (const RhsUse rhs : {RhsUse::Changing, RhsUse::Constant}) {
    if (agenda.with_incumbents) incumbents[rhs] = choices_in_use(calls, agenda.dtype, rhs, runtime);
    queues.emplace_back(rhs, by_popularity(incumbents[rhs]));

    std::vector<Choice> listed;
    for (const Choice& offered : search_space(device, agenda.dtype, rhs, agenda.mode)) {
      const std::optional<Choice> choice = space.admitted(offered, rhs);
      const auto is_suited = [&](const shapes::Counted& call) {
        return call.traits.rhs == rhs && suits(*choice, call.shape);
      };
      if (choice && std::any_of(calls.begin(), calls.end(), is_suited)) listed.push_back(*choice);
    }
    queues.emplace_back(rhs, std::move(listed));
  }

  ResultTable results;
  const auto number_of = [&](const Choice& choice, RhsUse rhs) {
    const std::optional<std::size_t> known = results.find(choice, rhs);
    return known ? *known : results.add(choice, rhs, space.traits_of(choice));
  };
  // The queues take turns, so that a budget which ends the builds early leaves some of each.
  std::size_t longest = 0;
  for (const Queue& queue : queues) longest = std::max(longest, queue.second.size());
  for (std::size_t place = 0; place < longest; ++place) {
    for (const auto& [rhs, choices] : queues) {
      if (place < choices.size()) number_of(choices[place], rhs);
    }
  }

  std::map<RhsUse, std::size_t> cases_so_far;
  for (const shapes::Counted& call : calls) {
    const RhsUse rhs = *call.traits.rhs;
    Case added{workload_of(call, agenda.dtype, device), rhs, call.count};
    if (agenda.with_incumbents)
      added.incumbent = number_of(incumbents[rhs][cases_so_far[rhs]++], rhs);
    results.add(std::move(added));
  }
  return results;
}

void add_found_earlier(ResultTable& results, const Space& space, const measurements::File& file,
                       const measurements::Run& run) {
  std::set<std::pair<shapes::Key, RhsUse>> ours;
  for (const Case& each : results.cases())
    ours.emplace(shapes::key_of(each.workload.shape), each.rhs);
  std::set<std::string> seen;
  for (const auto& [earlier_run, rows] : file.sections) {
    if (!measurements::same_device(earlier_run, run)) continue;
    for (const measurements::Row& row : rows) {
      // What was found for other shapes says nothing of how far this search has come.
      const bool matters = ours.count({shapes::key_of(row.shape), row.rhs}) != 0;
      if (row.dtype != results.cases().front().workload.dtype || !matters ||
          results.find(row.choice, row.rhs) ||
          !seen.insert(name_of(row.choice, row.rhs) + row.source).second ||
          space.admitted(row.choice, row.rhs) != row.choice) {
        continue;
      }
      const gemm::ChoiceTraits traits = space.traits_of(row.choice);
      if (traits.source_hash == row.source) {
        results.add(row.choice, row.rhs, traits, /*is_listed=*/false);
      }
    }
  }
}

}  // namespace mlgo::tuning
