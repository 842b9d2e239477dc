#include "gemm/product.hpp"

#include <string>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/refuse.hpp"

namespace mlgo::gemm {
namespace {

std::uint32_t checked_size(const char* name, std::uint64_t size) {
  if (size > kMaxSize) {
    refuse(std::string(name) + " is " + std::to_string(size) + ", above the limit of " +
           std::to_string(kMaxSize));
  }
  return static_cast<std::uint32_t>(size);
}

bool has_contiguous_rows(const Problem& problem, const Layout& layout) {
  return (problem.order == Order::RowMajor) != layout.transposed;
}

Matrix matrix_of(const char* name, std::uint32_t bytes, const Layout& layout, bool along_k,
                 std::uint64_t xs, std::uint64_t ks, std::uint64_t batch) {
  const std::uint64_t length = along_k ? ks : xs;
  const std::uint64_t lines = along_k ? xs : ks;
  Matrix matrix{name, bytes, along_k, layout.ld == kDense ? length : layout.ld};
  if (matrix.ld < length) {
    refuse("the leading dimension of " + std::string(name) + " is " + std::to_string(matrix.ld) +
           ", but its lines hold " + std::to_string(length) + " elements");
  }
  if (batch > 1) {
    matrix.batch_stride =
        layout.batch_stride == kDense ? times(lines, matrix.ld) : layout.batch_stride;
  }
  if (length != 0 && lines != 0 && batch != 0) {
    matrix.elements =
        plus(plus(times(batch - 1, matrix.batch_stride), times(lines - 1, matrix.ld)), length);
  }
  const bool is_stacked = matrix.batch_stride >= plus(times(lines - 1, matrix.ld), length);
  const bool is_side_by_side = matrix.batch_stride >= length &&
                               matrix.ld >= plus(times(batch - 1, matrix.batch_stride), length);
  matrix.overlaps_itself = batch > 1 && !is_stacked && !is_side_by_side;
  matrix.is_dense =
      matrix.elements == times(times(length, lines), matrix.batch_stride == 0 ? 1 : batch);
  matrix.has_whole_quads = (length | matrix.ld | matrix.batch_stride) % 4 == 0;
  return matrix;
}

void fold_batch(Product& product) {
  Shape& shape = product.shape;
  if (shape.b <= 1 || product.b.batch_stride != 0) return;
  if (std::uint64_t{shape.m} * shape.b > kMaxSize) return;
  const auto can_fold = [&](const Matrix& matrix) {
    return matrix.along_k && (shape.m == 1 || matrix.batch_stride == times(shape.m, matrix.ld));
  };
  if (!can_fold(product.a) || !can_fold(product.c)) return;
  for (Matrix* matrix : {&product.a, &product.c}) {
    if (shape.m == 1) matrix->ld = matrix->batch_stride;
    matrix->batch_stride = 0;
  }
  shape.m *= std::exchange(shape.b, 1);
}

void check_kinds(const Problem& problem) {
  if (problem.activation > Activation::Silu) {
    refuse("there is no activation " + std::to_string(static_cast<int>(problem.activation)));
  }
  if (types_of(problem).is_integer() && problem.activation > Activation::Clamp) {
    refuse("the activation of 8-bit types can be ReLU or a clamp, not GELU or SiLU");
  }
}

}  // namespace

Types types_of(const Problem& problem) {
  const Types plain = types::types_of(problem.dtype);
  if (!problem.requantize) return plain;
  if (!plain.is_integer())
    refuse("only 8-bit types can be requantised, not " + to_string(plain.dtype));
  return types::types_of(problem.dtype, plain.a->type);
}

Matrix rhs_of(const Problem& problem) {
  return matrix_of("B", types_of(problem).b->bytes, problem.b,
                   !has_contiguous_rows(problem, problem.b), checked_size("N", problem.n),
                   checked_size("K", problem.k), checked_size("the batch", problem.batch));
}

Product product_of(const Problem& problem, RhsUse rhs) {
  const Matrix b = rhs_of(problem);
  check_kinds(problem);
  const Types types = types_of(problem);
  const Shape shape{checked_size("M", problem.m), checked_size("N", problem.n),
                    checked_size("K", problem.k), checked_size("the batch", problem.batch)};
  Product product{shape,
                  types,
                  problem.activation,
                  matrix_of("A", types.a->bytes, problem.a, has_contiguous_rows(problem, problem.a),
                            shape.m, shape.k, shape.b),
                  b,
                  matrix_of("C", types.c->bytes, problem.c, has_contiguous_rows(problem, problem.c),
                            shape.m, shape.n, shape.b)};
  if (product.is_empty()) return product;

  if (product.c.overlaps_itself) {
    refuse("the batch stride of C is " + std::to_string(product.c.batch_stride) +
           ", so its matrices overlap");
  }
  fold_batch(product);
  if (!product.c.along_k && rhs == RhsUse::Changing) {
    std::swap(product.a, product.b);
    std::swap(product.shape.m, product.shape.n);
    product.c.along_k = true;
    product.swapped = true;
  }
  return product;
}

}  // namespace mlgo::gemm
