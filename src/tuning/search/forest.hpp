#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tuning/search/random.hpp"

namespace mlgo::tuning {

/// Extremely randomised regression trees. Where they disagree, the data say little. The tuner runs
/// on boards with no Python, so it cannot use the trainer's.
class Forest {
 public:
  struct Sample {
    std::vector<float> features;
    float target = 0;
  };

  /// Needs at least one sample, and as many features in each.
  Forest(const std::vector<Sample>& samples, Random& random);

  /// Each tree's estimate.
  std::vector<float> estimates(const std::vector<float>& features) const;
  /// The share of all the error that was removed by cuts on this feature.
  double importance(std::size_t feature) const { return gains_[feature] / total_gain_; }

 private:
  struct Node {
    std::uint32_t feature = 0;
    float value = 0;          ///< A branch's threshold, or a leaf's estimate.
    std::uint32_t below = 0;  ///< The first of two children, or 0 in a leaf.
  };

  void grow(std::size_t at, std::vector<const Sample*> samples, Random& random, int depth);

  std::vector<Node> nodes_;  ///< The roots come first.
  std::vector<double> gains_;
  double total_gain_ = 1e-9;
};

}  // namespace mlgo::tuning
