#include "tuning/search/agenda.hpp"

#include <algorithm>
#include <map>

#include "gemm/choice_traits.hpp"
#include "measurements/baseline_device.hpp"

namespace mlgo::tuning {
namespace {

using Queue = std::pair<RhsUse, std::vector<Choice>>;

bool fits_baseline_device(const gemm::ChoiceTraits& traits) {
  return measurements::fits_baseline_device(traits.portable, traits.local_memory_bytes,
                                            traits.work_group_size);
}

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

}  // namespace

void sort_by_size(std::vector<shapes::Counted>& shapes) {
  const auto rank = [](const shapes::Counted& entry) {
    return std::pair(shapes::flops(entry.shape), shapes::key_of(entry.shape));
  };
  std::sort(shapes.begin(), shapes.end(),
            [&](const auto& left, const auto& right) { return rank(left) < rank(right); });
}

ResultTable results_for(Agenda agenda, const Runtime& runtime) {
  const Device& device = runtime.device();
  sort_by_size(agenda.shapes);

  std::map<RhsUse, std::vector<Choice>> incumbents;
  std::vector<Queue> queues;
  for (const RhsUse rhs : agenda.uses) {
    for (std::size_t i = 0; agenda.with_incumbents && i < agenda.shapes.size(); ++i) {
      incumbents[rhs].push_back(runtime.explain(agenda.shapes[i].shape, agenda.dtype, rhs).choice);
    }
    queues.emplace_back(rhs, by_popularity(incumbents[rhs]));

    std::vector<Choice> space = search_space(device, agenda.dtype, rhs, agenda.mode);
    const auto is_unwanted = [&](const Choice& choice) {
      if (agenda.is_for_defaults &&
          !fits_baseline_device(gemm::traits_of(choice, agenda.dtype, device)))
        return true;
      return std::none_of(agenda.shapes.begin(), agenda.shapes.end(),
                          [&](const shapes::Counted& entry) { return suits(choice, entry.shape); });
    };
    space.erase(std::remove_if(space.begin(), space.end(), is_unwanted), space.end());
    queues.emplace_back(rhs, std::move(space));
  }

  ResultTable results;
  const auto number_of = [&](const Choice& choice, RhsUse rhs) {
    const std::optional<std::size_t> known = results.find(choice, rhs);
    return known ? *known : results.add(choice, rhs, gemm::traits_of(choice, agenda.dtype, device));
  };
  // The queues take turns, so that a budget which ends the builds early leaves some of each.
  std::size_t longest = 0;
  for (const Queue& queue : queues) longest = std::max(longest, queue.second.size());
  for (std::size_t place = 0; place < longest; ++place) {
    for (const auto& [rhs, choices] : queues) {
      if (place < choices.size()) number_of(choices[place], rhs);
    }
  }

  for (std::size_t i = 0; i < agenda.shapes.size(); ++i) {
    for (const RhsUse rhs : agenda.uses) {
      Case added{with_rotation({agenda.shapes[i].shape, agenda.dtype}, device, rhs), rhs,
                 agenda.shapes[i].count};
      if (agenda.with_incumbents) added.incumbent = number_of(incumbents[rhs][i], rhs);
      results.add(std::move(added));
    }
  }
  return results;
}

}  // namespace mlgo::tuning
