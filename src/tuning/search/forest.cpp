#include "tuning/search/forest.hpp"

#include <algorithm>

namespace mlgo::tuning {
namespace {

constexpr std::size_t kTrees = 24;
constexpr std::size_t kSamplesPerTree = 2000;
constexpr std::size_t kFewestToSplit = 4;
constexpr int kMostLevels = 40;
constexpr int kSplitsTried = 12;

}  // namespace

Forest::Forest(const std::vector<Sample>& samples, Random& random)
    : nodes_(kTrees), gains_(samples[0].features.size()) {
  for (std::size_t tree = 0; tree < kTrees; ++tree) {
    std::vector<const Sample*> drawn(std::min(samples.size(), kSamplesPerTree));
    for (const Sample*& each : drawn) each = &samples[random.below(samples.size())];
    grow(tree, std::move(drawn), random, 0);
  }
}

void Forest::grow(std::size_t at, std::vector<const Sample*> samples, Random& random, int depth) {
  const auto count = static_cast<double>(samples.size());
  double sum = 0;
  for (const Sample* sample : samples) sum += sample->target;
  nodes_[at].value = static_cast<float>(sum / count);
  if (samples.size() < kFewestToSplit || depth == kMostLevels) return;

  // A cut lies between two samples. The best leaves the least squared error.
  Node best;
  double best_gain = 1e-9;
  for (int tried = 0, draws = 0; tried < kSplitsTried && draws < 8 * kSplitsTried; ++draws) {
    const auto feature = static_cast<std::uint32_t>(random.below(samples[0]->features.size()));
    const float one = samples[random.below(samples.size())]->features[feature];
    const float other = samples[random.below(samples.size())]->features[feature];
    if (one == other) continue;
    ++tried;
    const float threshold = one + static_cast<float>(random.fraction()) * (other - one);
    double left = 0;
    double left_sum = 0;
    for (const Sample* sample : samples) {
      if (sample->features[feature] > threshold) continue;
      ++left;
      left_sum += sample->target;
    }
    if (left == 0 || left == count) continue;
    const double excess = left_sum - left * sum / count;
    const double gain = excess * excess * count / (left * (count - left));
    if (gain <= best_gain) continue;
    best_gain = gain;
    best = {feature, threshold, static_cast<std::uint32_t>(nodes_.size())};
  }
  if (best.below == 0) return;

  nodes_[at] = best;
  gains_[best.feature] += best_gain;
  total_gain_ += best_gain;
  nodes_.resize(nodes_.size() + 2);
  const auto middle = std::stable_partition(samples.begin(), samples.end(), [&](const Sample* it) {
    return it->features[best.feature] <= best.value;
  });
  grow(best.below, {samples.begin(), middle}, random, depth + 1);
  grow(best.below + 1, {middle, samples.end()}, random, depth + 1);
}

std::vector<float> Forest::estimates(const std::vector<float>& features) const {
  std::vector<float> all(kTrees);
  for (std::size_t tree = 0; tree < kTrees; ++tree) {
    const Node* node = &nodes_[tree];
    while (node->below != 0) {
      node = &nodes_[node->below + (features[node->feature] <= node->value ? 0 : 1)];
    }
    all[tree] = node->value;
  }
  return all;
}

}  // namespace mlgo::tuning
