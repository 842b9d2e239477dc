#include "measurements/combine.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "shapes/shape.hpp"

namespace mlgo::measurements {
namespace {

struct Candidate {
  std::string source;
  std::map<RhsUse, std::string> source_in;  // Of each use's latest times.
  bool disqualified = false;
};

struct Repeats {
  std::size_t position = 0;  // In the timings.
  std::vector<double> careful;
  std::vector<double> rough;
};

/// A row, and the number of its choice and data type.
struct NumberedRow {
  const Row* row;
  std::size_t candidate;
};

std::vector<NumberedRow> number_candidates(const std::vector<const Row*>& rows,
                                           std::vector<Candidate>& candidates) {
  std::map<std::string, std::size_t> number_of;
  std::vector<NumberedRow> numbered;
  numbered.reserve(rows.size());
  for (const Row* row : rows) {
    const std::string name =
        to_string(row->dtype) + to_string(row->choice.config) + to_string(row->choice.launch);
    const std::size_t number = number_of.try_emplace(name, number_of.size()).first->second;
    candidates.resize(number_of.size());
    candidates[number].source = row->source;
    if (row->status == Status::Ok) candidates[number].source_in[row->rhs] = row->source;
    numbered.push_back({row, number});
  }
  return numbered;
}

/// Times for one use of the RHS do not replace those for the other. A failure counts for as long as
/// any time of the same sources does.
bool is_current(const Row& row, const Candidate& candidate) {
  if (row.status == Status::Ok) return row.source == candidate.source_in.at(row.rhs);
  return row.source == candidate.source ||
         std::any_of(candidate.source_in.begin(), candidate.source_in.end(),
                     [&](const auto& use) { return use.second == row.source; });
}

void drop_older_sources(std::vector<NumberedRow>& rows, const std::vector<Candidate>& candidates,
                        const Run& run, std::vector<std::string>& warnings) {
  const auto stale = std::stable_partition(rows.begin(), rows.end(), [&](const NumberedRow& entry) {
    return is_current(*entry.row, candidates[entry.candidate]);
  });
  if (stale == rows.end()) return;

  std::set<std::string> older;
  std::for_each(stale, rows.end(),
                [&](const NumberedRow& entry) { older.insert(entry.row->source); });
  std::string warning =
      printable(run.device) + ": left out " + std::to_string(rows.end() - stale) +
      " measurements of choices that were measured again with other kernel sources";
  rows.erase(stale, rows.end());
  const auto kept = std::count_if(rows.begin(), rows.end(), [&](const NumberedRow& entry) {
    return older.count(entry.row->source) != 0;
  });
  if (kept > 0)
    warning += "; " + std::to_string(kept) + " others still come from the older sources";
  warnings.push_back(warning);
}

void drop_other_transposes(std::vector<NumberedRow>& rows, const Run& run,
                           std::vector<std::string>& warnings) {
  const auto is_transposed = [](const NumberedRow& entry) {
    return entry.row->transposed[0] || entry.row->transposed[1];
  };
  if (std::none_of(rows.begin(), rows.end(), is_transposed)) return;
  const auto case_of = [](const Row& row) {
    return std::tuple(row.dtype, shapes::key_of(row.shape), row.rhs);
  };
  std::map<std::tuple<DataType, shapes::Key, RhsUse>, std::array<bool, 2>> last;
  for (const NumberedRow& entry : rows) last[case_of(*entry.row)] = entry.row->transposed;
  const auto others = std::remove_if(rows.begin(), rows.end(), [&](const NumberedRow& entry) {
    return entry.row->status == Status::Ok && entry.row->transposed != last[case_of(*entry.row)];
  });
  if (others == rows.end()) return;
  warnings.push_back(printable(run.device) + ": left out " + std::to_string(rows.end() - others) +
                     " measurements of shapes that were measured again with other transposes");
  rows.erase(others, rows.end());
}

void combine_device(const std::vector<const Row*>& all_rows, DeviceResults& results,
                    std::vector<std::string>& warnings) {
  std::vector<Candidate> candidates;
  std::vector<NumberedRow> rows = number_candidates(all_rows, candidates);
  drop_older_sources(rows, candidates, results.run, warnings);
  drop_other_transposes(rows, results.run, warnings);
  for (const auto& [row, candidate] : rows) {
    if (row->status != Status::Ok) results.failures.push_back(*row);
    if (disqualifies(row->status)) candidates[candidate].disqualified = true;
  }

  std::map<std::tuple<shapes::Key, RhsUse, std::size_t>, Repeats> repeats_of;
  std::map<shapes::Key, std::uint64_t> count_of;
  for (const auto& [row, candidate] : rows) {
    if (row->status != Status::Ok || candidates[candidate].disqualified) continue;
    const shapes::Key shape = shapes::key_of(row->shape);
    const auto [entry, is_new] =
        repeats_of.try_emplace({shape, row->rhs, candidate}, Repeats{results.timings.size()});
    if (is_new) results.timings.push_back(*row);
    (row->rough ? entry->second.rough : entry->second.careful).push_back(row->time_us);
    count_of[shape] = std::max(count_of[shape], row->count);
  }
  for (auto& [key, repeats] : repeats_of) {
    Row& timing = results.timings[repeats.position];
    timing.rough = repeats.careful.empty();
    timing.time_us = median(timing.rough ? repeats.rough : repeats.careful);
    timing.count = count_of[std::get<0>(key)];
  }
}

}  // namespace

double median(std::vector<double> times) {
  const auto middle = times.begin() + static_cast<std::ptrdiff_t>((times.size() - 1) / 2);
  std::nth_element(times.begin(), middle, times.end());
  return *middle;
}

Combined combine(const std::vector<File>& files) {
  Combined combined;
  std::vector<std::vector<const Row*>> rows_of_device;
  std::map<DeviceKey, std::size_t> number_of;
  for (const File& file : files) {
    std::copy(file.warnings.begin(), file.warnings.end(), std::back_inserter(combined.warnings));
    for (const Section& section : file.sections) {
      const auto [entry, is_new] = number_of.try_emplace(device_of(section.run), number_of.size());
      const std::size_t device = entry->second;
      if (is_new) {
        combined.devices.push_back({section.run});
        rows_of_device.emplace_back();
      }
      for (const Row& row : section.rows) rows_of_device[device].push_back(&row);
    }
  }
  for (std::size_t device = 0; device < combined.devices.size(); ++device) {
    combine_device(rows_of_device[device], combined.devices[device], combined.warnings);
  }
  return combined;
}

}  // namespace mlgo::measurements
