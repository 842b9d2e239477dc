#include "gemm/matrix.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include "base/arithmetic.hpp"
#include "base/refuse.hpp"

namespace mlgo::gemm {
namespace {

constexpr int kMostSearchSteps = 1 << 16;

/// For each stride in bytes, largest first, how many times it may be taken.
using Terms = std::map<std::uint64_t, std::uint64_t, std::greater<>>;

/// Whether the terms from `term` on, whose sum is at most `reach`, can add up to `target`.
bool can_add_up(Terms::const_iterator term, std::uint64_t reach, std::uint64_t target, int& steps) {
  const auto [stride, most] = *term;
  if (stride == 1) return target <= most;
  const std::uint64_t rest = reach - stride * most;
  const std::uint64_t last = std::min(most, target / stride);
  for (std::uint64_t i = target > rest ? ceil_div(target - rest, stride) : 0; i <= last; ++i) {
    if (--steps < 0) return false;
    if (can_add_up(std::next(term), rest, target - i * stride, steps)) return true;
  }
  return false;
}

}  // namespace

bool Matrix::overlaps_itself() const {
  std::uint64_t span = 1;
  for (const Dimension& dimension : dimensions) {
    if (dimension.count > 1 && dimension.stride < span) return true;
    span = plus(span, times(dimension.count - 1, dimension.stride));
  }
  return false;
}

Matrix matrix_of(const char* name, std::uint32_t element_bytes, const Layout& layout, bool along_k,
                 std::uint64_t xs, std::uint64_t ks, Batches batch) {
  const std::uint64_t length = along_k ? ks : xs;
  const std::uint64_t lines = along_k ? xs : ks;
  Matrix matrix{name, element_bytes, along_k, layout.ld == kDense ? length : layout.ld};
  if (matrix.ld < length) {
    refuse("the leading dimension of " + std::string(name) + " is " + std::to_string(matrix.ld) +
           ", but its lines hold " + std::to_string(length) + " elements");
  }
  const std::uint64_t dense = times(lines, matrix.ld);
  if (batch.inner > 1)
    matrix.batch_stride = layout.batch_stride == kDense ? dense : layout.batch_stride;
  if (batch.outer > 1) {
    matrix.outer_stride = layout.outer_stride != kDense
                              ? layout.outer_stride
                              : std::max(dense, times(batch.inner, matrix.batch_stride));
  }
  matrix.matrices = {matrix.batch_stride != 0 ? batch.inner : 1,
                     matrix.outer_stride != 0 ? batch.outer : 1};
  matrix.has_whole_quads =
      (length | matrix.ld | matrix.batch_stride | matrix.outer_stride) % 4 == 0;
  if (length == 0 || lines == 0 || batch.count() == 0) return matrix;

  matrix.dimensions = {{{1, length},
                        {matrix.ld, lines},
                        {matrix.batch_stride, batch.inner},
                        {matrix.outer_stride, batch.outer}}};
  std::sort(
      matrix.dimensions.begin(), matrix.dimensions.end(),
      [](const Dimension& left, const Dimension& right) { return left.stride < right.stride; });
  matrix.elements = 1;
  for (const Dimension& dimension : matrix.dimensions) {
    matrix.elements = plus(matrix.elements, times(dimension.count - 1, dimension.stride));
  }
  return matrix;
}

bool overlap(const Matrix& one, std::uint64_t start, const Matrix& other,
             std::uint64_t other_start) {
  const std::uint64_t bytes = one.elements * one.element_bytes;
  const std::uint64_t other_bytes = other.elements * other.element_bytes;
  if (bytes == 0 || other_bytes == 0 || start >= other_start + other_bytes ||
      other_start >= start + bytes)
    return false;
  // Steps forward from one's first byte and back from the other's last must add up to their
  // distance.
  Terms terms;
  for (const Matrix* matrix : {&one, &other}) {
    terms[1] += matrix->element_bytes - 1;
    for (const Dimension& dimension : matrix->dimensions) {
      if (dimension.stride == 1) {
        terms[1] += (dimension.count - 1) * matrix->element_bytes;
      } else if (dimension.stride != 0) {
        terms[dimension.stride * matrix->element_bytes] += dimension.count - 1;
      }
    }
  }
  int steps = kMostSearchSteps;
  return can_add_up(terms.begin(), bytes + other_bytes - 2, other_start + other_bytes - 1 - start,
                    steps);
}

}  // namespace mlgo::gemm
