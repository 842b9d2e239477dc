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

Batches batch_of(const Problem& problem) {
  const Batches batch{checked_size("the batch", problem.batch),
                      checked_size("the outer batch", problem.outer_batch)};
  checked_size("the batch times the outer batch", std::uint64_t{batch.inner} * batch.outer);
  return batch;
}

/// With one product in each inner batch, the outer batch takes its place.
void drop_inner_batch(Product& product) {
  product.inner_batch = product.shape.b;
  for (Matrix* matrix : {&product.a, &product.b, &product.c}) {
    matrix->batch_stride = std::exchange(matrix->outer_stride, 0);
    matrix->matrices = {matrix->matrices.outer, 1};
  }
}

/// Returns whether the inner batch became more rows.
bool fold_inner_batch(Product& product) {
  Shape& shape = product.shape;
  if (product.inner_batch == 1 || product.b.batch_stride != 0) return false;
  if (std::uint64_t{shape.m} * product.inner_batch > kMaxSize) return false;
  const auto can_fold = [&](const Matrix& matrix) {
    return matrix.along_k && (shape.m == 1 || matrix.batch_stride == times(shape.m, matrix.ld));
  };
  if (!can_fold(product.a) || !can_fold(product.c)) return false;
  if (shape.m == 1) {
    for (Matrix* matrix : {&product.a, &product.c}) matrix->ld = matrix->batch_stride;
  }
  shape.m *= product.inner_batch;
  shape.b /= product.inner_batch;
  return true;
}

/// To Cᵀ = Bᵀ·Aᵀ, if A and B can trade places.
void transpose(Product& product) {
  const Types types = product.types;
  if (product.stack != 0 || types.a->bytes != types.b->bytes) return;
  if (types.a != types.b) {
    product.types.dtype = data_type(types.b->type, types.a->type);
    std::swap(product.types.a, product.types.b);
  }
  std::swap(product.a, product.b);
  std::swap(product.shape.m, product.shape.n);
  product.c.along_k = true;
  product.swapped = true;
}

void check_activation(Activation activation, const Types& types) {
  if (activation > Activation::GeluTanh) {
    refuse("there is no activation " + std::to_string(static_cast<int>(activation)));
  }
  if (types.is_integer() && activation > Activation::Clamp) {
    refuse("the activation of 8-bit types can be ReLU or a clamp, not GELU or SiLU");
  }
}

}  // namespace

Types types_of(const Problem& problem, const types::Element* packed) {
  const Types named = types::types_of(problem.dtype);
  const bool names_b = problem.b_type != ElementType::Default || named.a != named.b;
  ElementType b = problem.b_type != ElementType::Default ? problem.b_type : named.b->type;
  if (packed != nullptr) {
    if (names_b && b != packed->type) {
      refuse("the problem's B is " + to_string(b) + ", but the packed weights are " +
             packed->printed_name());
    }
    b = packed->type;
  }
  if (problem.requantize && !named.is_integer()) {
    refuse("only 8-bit types can be requantised, not " + to_string(named.dtype));
  }
  const bool takes_a = problem.requantize && problem.c_type == ElementType::Default;
  DataType dtype = data_type(named.a->type, b);
  const Precision implied = named.may_emulate ? Precision::Emulated : Precision::Default;
  const Precision precision = problem.precision != Precision::Default ? problem.precision : implied;
  if (dtype == DataType::F32 && precision == Precision::Emulated) dtype = types::emulated_f32();
  Types types = types::types_of(dtype, takes_a ? named.a->type : problem.c_type);
  if (problem.requantize && !types.requantizes()) {
    refuse("requantising gives an 8-bit type, but c_type is " + types.c->printed_name());
  }
  if (packed != nullptr) types.b = packed;
  if (problem.precision > Precision::Emulated) {
    refuse("there is no precision " + std::to_string(static_cast<int>(problem.precision)));
  }
  if (precision != Precision::Default)
    types.may_round = precision == Precision::Reduced || precision == Precision::Half;
  types.may_sum_in_half = problem.precision == Precision::Half && types.dtype == DataType::F16;
  return types;
}

Matrix rhs_of(const Problem& problem) {
  const Batches batch =
      problem.stack != 0 ? Batches{checked_size("the stack", problem.stack)} : batch_of(problem);
  return matrix_of("B", types_of(problem).b->bytes, problem.b,
                   !has_contiguous_rows(problem, problem.b), checked_size("N", problem.n),
                   checked_size("K", problem.k), batch);
}

Product product_of(const Problem& problem, const types::Element* packed) {
  const Matrix b = rhs_of(problem);
  const Types types = types_of(problem, packed);
  check_activation(problem.activation, types);
  const Batches batch = batch_of(problem);
  const Shape shape{checked_size("M", problem.m), checked_size("N", problem.n),
                    checked_size("K", problem.k), batch.count()};
  Product product{shape,
                  types,
                  problem.activation,
                  matrix_of("A", types.a->bytes, problem.a, has_contiguous_rows(problem, problem.a),
                            shape.m, shape.k, batch),
                  b,
                  matrix_of("C", types.c->bytes, problem.c, has_contiguous_rows(problem, problem.c),
                            shape.m, shape.n, batch),
                  false,
                  batch.inner,
                  static_cast<std::uint32_t>(problem.stack),
                  problem.index_stride == kDense ? batch.inner : problem.index_stride};
  if (product.is_empty()) return product;

  if (product.c.overlaps_itself()) {
    refuse(
        "the batch stride of C is " + std::to_string(product.c.batch_stride) +
        (batch.outer > 1 ? " and its outer stride " + std::to_string(product.c.outer_stride) : "") +
        ", so its matrices overlap");
  }
  if (product.stack == 0) {
    if (product.inner_batch == 1) drop_inner_batch(product);
    while (fold_inner_batch(product)) drop_inner_batch(product);
  }
  if (!product.c.along_k && packed == nullptr) transpose(product);
  return product;
}

}  // namespace mlgo::gemm
