#pragma once

#include <initializer_list>
#include <random>

#include "gemm/trial.hpp"
#include "kernels/candidates.hpp"
#include "kernels/registry.hpp"

namespace mlgo::testing {

/// A work-item's multiply-adds in a step. The time to build a kernel follows them.
inline std::uint32_t products_of(const Choice& choice) {
  return choice.config.m0 * choice.config.n0 * choice.config.k0;
}

/// Random choices and cases. The same seed gives the same draws with any standard library.
class Draws {
 public:
  explicit Draws(unsigned seed) : random_(seed) {}

  /// One from the kernel's ranges that the target can run, or nothing if none was found.
  std::optional<Choice> choice(Kernel kernel, GemmType family, const kernels::Target& target);
  /// The smallest block among many such, which is the quickest to build.
  std::optional<Choice> small_choice(Kernel kernel, GemmType family, const kernels::Target& target);

  /// Types, order and transposes, which are built into kernels.
  Problem storage(DataType dtype);
  /// Everything else: sizes, strides, offsets and the epilogue.
  Case sized(Problem storage, std::uint32_t most);
  /// The same, with sizes and strides in multiples of `unit`.
  Case sized(Problem storage, std::uint32_t most, std::uint32_t unit);

  bool one_in(unsigned count) { return random_() % count == 0; }

 private:
  std::uint32_t up_to(std::uint32_t most) { return 1 + random_() % most; }
  std::uint32_t among(std::initializer_list<std::uint32_t> values) {
    return values.begin()[random_() % values.size()];
  }
  std::uint32_t within(kernels::Range range, std::uint32_t usual);
  Choice any_choice(Kernel kernel, GemmType family, const types::Types& types);
  void pad(Layout& layout, const Problem& problem, std::size_t rows, std::size_t columns,
           std::uint32_t unit);

  std::mt19937 random_;
};

}  // namespace mlgo::testing
