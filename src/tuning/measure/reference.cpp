#include "tuning/measure/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "shapes/shape.hpp"
#include "tuning/measure/block_operand.hpp"
#include "types/types.hpp"

namespace mlgo::tuning {
namespace {

Lattice spread_over(std::size_t elements, std::size_t width, std::size_t samples) {
  std::size_t pitch = elements / samples;
  if (pitch >= 2 * width) {
    // A step of the golden section across the row spreads the samples over the columns too.
    pitch -= pitch % width + width * 382 / 1000;
  }
  while (std::gcd(pitch, width) > 1) --pitch;
  return {elements - 1 - (samples - 1) * pitch, pitch, samples};
}

}  // namespace

Reference::Reference(const Workload& workload, std::size_t samples) : workload_(workload) {
  const std::size_t elements = workload.elements(Operand::C);
  lattice_ = elements <= samples ? Lattice{0, 1, elements + kGuardElements}
                                 : spread_over(elements, workload.shape.n, samples);
  std::optional<BlockOperand> blocks;
  if (workload.has_blocks()) blocks.emplace(workload);
  for (std::size_t i = 0; i < std::min(elements, samples); ++i) {
    const std::size_t index = lattice_.index(i);
    expected_.push_back(
        expect(index, blocks ? &blocks->column(index % workload.shape.n) : nullptr));
  }
}

Reference Reference::quick(const Workload& workload, std::size_t most) {
  constexpr std::size_t kProducts = 2'000'000;
  const std::size_t products =
      workload.has_blocks() ? kProducts / 16 : kProducts;  // They are slow to decode.
  return {workload, std::clamp<std::size_t>(products / workload.shape.k, 8, most)};
}

Reference::Expected Reference::expect(std::size_t index, const std::vector<float>* weights) const {
  const auto [m, n, k, b] = workload_.shape;
  const std::vector<float>& lhs = period_values(workload_.dtype, Operand::A);
  const std::vector<float>& rhs =
      weights != nullptr ? *weights : period_values(workload_.dtype, Operand::B);
  const std::size_t column = index % n;
  const std::size_t rhs_start =
      index / n / m * k * n + (workload_.transpose_b ? column * k : column);
  const std::size_t rhs_step = workload_.transpose_b ? 1 : n % kPeriod;
  const std::size_t row = index / n;
  const std::size_t lhs_step = workload_.transpose_a ? m % kPeriod : 1;

  std::size_t lhs_at = (workload_.transpose_a ? row / m * m * k + row % m : row * k) % kPeriod;
  std::size_t rhs_at = rhs_start % kPeriod;
  double sum = 0;
  double sum_of_squares = 0;
  double largest = 0;
  for (std::size_t i = 0; i < k; ++i) {
    const double product = static_cast<double>(lhs[lhs_at]) * rhs[weights != nullptr ? i : rhs_at];
    sum += product;
    sum_of_squares += product * product;
    largest = std::max(largest, std::abs(sum));
    if ((lhs_at += lhs_step) >= kPeriod) lhs_at -= kPeriod;
    if ((rhs_at += rhs_step) >= kPeriod) rhs_at -= kPeriod;
  }
  return {sum, tolerance(workload_.dtype, k, sum_of_squares, largest)};
}

std::optional<std::string> Reference::mismatch(const Bytes& elements) const {
  const Shape& shape = workload_.shape;
  const std::size_t size = element_bytes(workload_.dtype, Operand::C);
  for (std::size_t i = 0; i < expected_.size(); ++i) {
    const double actual = element_of(workload_.dtype, Operand::C).read(&elements[i * size]);
    if (std::abs(actual - expected_[i].value) <= expected_[i].tolerance) continue;
    const std::size_t index = lattice_.index(i);
    return fmt::format("on {}, C[{}][{}][{}] is {:.7g}, not {:.7g}", shapes::name_of(shape),
                       index / shape.n / shape.m, index / shape.n % shape.m, index % shape.n,
                       actual, expected_[i].value);
  }
  const auto guard = elements.begin() + static_cast<std::ptrdiff_t>(expected_.size() * size);
  if (std::all_of(guard, elements.end(), [](unsigned char byte) { return byte == kPoison; })) {
    return std::nullopt;
  }
  return "on " + shapes::name_of(shape) + ", it wrote past the end of C";
}

}  // namespace mlgo::tuning
