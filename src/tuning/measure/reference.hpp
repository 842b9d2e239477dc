#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tuning/measure/workload.hpp"

namespace mlgo::tuning {

/// Evenly spaced elements of C.
struct Lattice {
  std::size_t first = 0;
  std::size_t pitch = 1;
  std::size_t count = 0;

  std::size_t index(std::size_t sample) const { return first + sample * pitch; }
};

/// Elements after C that a check of all of C also watches.
inline constexpr std::size_t kGuardElements = 256;

/// What chosen elements of a workload's C must be, worked out in float64.
class Reference {
 public:
  /// Covers all of C if it has no more than `samples` elements. Otherwise the samples end with the
  /// last element, where ragged tiles go wrong.
  Reference(const Workload& workload, std::size_t samples);

  /// As many samples, up to `most`, as the host works out in a few milliseconds.
  static Reference quick(const Workload& workload, std::size_t most);

  const Workload& workload() const { return workload_; }
  const Lattice& lattice() const { return lattice_; }
  std::size_t samples() const { return expected_.size(); }

  /// Describes the first wrong one of the lattice's elements, if any is.
  std::optional<std::string> mismatch(const Bytes& elements) const;

 private:
  struct Expected {
    double value;
    double tolerance;
  };

  /// `weights` are those of its column, where B is block-quantised.
  Expected expect(std::size_t index, const std::vector<float>* weights) const;

  Workload workload_;
  Lattice lattice_;
  std::vector<Expected> expected_;
};

}  // namespace mlgo::tuning
