#include "shapes/thinning.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/arithmetic.hpp"

namespace mlgo::shapes {
namespace {

/// Fewer are more likely a network's different layers than one size that grows.
constexpr std::size_t kFewestNeighbours = 4;

/// The sizes that may grow together, as places in a Key. Attention over a prompt has its length
/// twice.
using Axes = std::pair<std::size_t, std::size_t>;
constexpr Axes kGrowingAxes[] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}, {3, 3}};

/// Keeps the two leading bits: 64 to 95 give 64, and 96 to 127 give 96.
std::uint32_t start_of_range(std::uint32_t size) {
  std::uint32_t shift = 0;
  while (size >> shift > 3) ++shift;
  return size >> shift << shift;
}

/// Moves the counts to one of the neighbours, and leaves the others standing for no rows.
void merge_neighbours(std::vector<Representative*>& neighbours) {
  std::sort(neighbours.begin(), neighbours.end(), [](const auto* left, const auto* right) {
    return key_of(left->entry.shape) < key_of(right->entry.shape);
  });
  std::uint64_t calls = 0;
  std::size_t rows = 0;
  for (Representative* neighbour : neighbours) {
    calls = plus(calls, neighbour->entry.count);
    rows += std::exchange(neighbour->rows, 0);
  }
  std::uint64_t so_far = 0;
  for (Representative* neighbour : neighbours) {
    so_far = plus(so_far, neighbour->entry.count);
    if (so_far < calls - calls / 2) continue;
    neighbour->entry.count = calls;
    neighbour->rows = rows;
    return;
  }
}

void thin_along(const Axes& axes, std::vector<Representative>& all) {
  std::map<Call, std::vector<Representative*>> ranges;
  for (Representative& one : all) {
    Call call = call_of(one.entry);
    Key& sizes = call.first;
    if (sizes[axes.first] != sizes[axes.second]) continue;
    sizes[axes.first] = sizes[axes.second] = start_of_range(sizes[axes.first]);
    ranges[call].push_back(&one);
  }
  for (auto& [start, neighbours] : ranges) {
    if (neighbours.size() >= kFewestNeighbours) merge_neighbours(neighbours);
  }
  const auto is_merged = [](const Representative& one) { return one.rows == 0; };
  all.erase(std::remove_if(all.begin(), all.end(), is_merged), all.end());
}

}  // namespace

std::vector<Representative> representatives(const std::vector<Counted>& entries) {
  std::vector<Representative> all;
  all.reserve(entries.size());
  for (const Counted& entry : entries) all.push_back({entry});
  for (const Axes& axes : kGrowingAxes) thin_along(axes, all);
  return all;
}

std::vector<Counted> thinned(const std::vector<Counted>& entries) {
  std::vector<Counted> kept;
  for (const Representative& one : representatives(entries)) kept.push_back(one.entry);
  return kept;
}

}  // namespace mlgo::shapes
