#include "gemm/trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>
#include <utility>

#include "gemm/product.hpp"
#include "gemm/reference.hpp"
#include "types/block_element.hpp"
#include "types/stored_blocks.hpp"

namespace mlgo::testing {
namespace {

enum Which { kA, kB, kC, kBias, kZeros, kGated, kResidual };

constexpr double kAroundC = 77;

const types::Element& stored_as(int which, const types::Types& types) {
  if (which == kA) return *types.a;
  if (which == kB || which == kZeros) return *types.b;
  return which == kBias && types.is_integer() ? *types.sum : *types.c;
}

double draw(const types::Element& type, std::mt19937& random) {
  if (type.bytes == 1) return double(random() % 256) + type.lowest;
  if (type.is_integer()) return double(random() % 20001) - 10000;
  return std::ldexp(random() >> (32 - type.digits), 1 - type.digits) - 1;
}

}  // namespace

unsigned setting(const char* name, unsigned otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoul(value) : otherwise;
}

Runtime& shared_runtime() {
  static auto* const runtime = new Runtime();  // Never freed: drivers go first at exit.
  return *runtime;
}

std::ostream& operator<<(std::ostream& out, const Case& tried) {
  const Problem& p = tried.problem;
  out << to_string(p.dtype) << " to " << to_string(p.c_type)
      << (p.requantize ? " requantised " : " ") << p.m << 'x' << p.n << 'x' << p.k << 'x' << p.batch
      << 'x' << p.outer_batch << " stack " << p.stack << " zeros " << tried.has_column_zeros
      << " gated " << tried.has_gated << " residual " << tried.has_residual << " order "
      << int(p.order) << " activation " << int(p.activation) << " alpha " << tried.alpha << " beta "
      << tried.beta << " bias " << tried.has_bias << " (transposed, ld, batch stride, offset):";
  const Layout layouts[] = {p.a, p.b, p.c};
  for (int i = 0; i < 3; ++i) {
    out << " (" << layouts[i].transposed << ", " << long(layouts[i].ld) << ", "
        << long(layouts[i].batch_stride) << ", " << tried.offsets[i] << ")";
  }
  return out;
}

Trial::Matrix Trial::make(int which, const Layout& layout, std::size_t rows, std::size_t columns,
                          std::size_t batch, std::size_t outer) const {
  const bool is_c = which == kC;
  const types::Element& type = stored_as(which, types_);
  const double gap = type.is_integer() ? type.middle() + 73 : NAN;
  const bool by_rows = which == kBias || which == kZeros ||
                       (case_.problem.order == Order::RowMajor) != layout.transposed;
  const std::size_t ld = layout.ld != kDense ? layout.ld : by_rows ? columns : rows;
  const std::size_t dense = ld * (by_rows ? rows : columns);
  const std::size_t stride = layout.batch_stride != kDense ? layout.batch_stride : dense;
  Matrix matrix{by_rows ? ld : 1, by_rows ? 1 : ld, stride,
                layout.outer_stride != kDense ? layout.outer_stride
                : batch > 1                   ? std::max(dense, batch * stride)
                                              : dense,
                case_.offsets[which % 4]};
  // Inputs end exactly at their last element, so that a checker sees any read past it.
  const std::size_t used = rows * columns * batch * outer == 0
                               ? 1
                               : matrix.at(outer - 1, batch - 1, rows - 1, columns - 1) + 1;
  matrix.values.assign(used + (is_c ? 9 : 0), is_c ? kAroundC : gap);

  std::mt19937 random(case_.seed * 8 + which);
  std::optional<double> fixed;
  if (which == kA) fixed = case_.all_of_a;
  if (which == kB) fixed = case_.all_of_b;
  if (which == kBias) fixed = case_.all_of_bias;
  if (is_c && case_.beta == 0) fixed = gap;
  for (std::size_t b = 0; b < batch * outer; ++b) {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = 0; column < columns; ++column) {
        matrix.values[matrix.at(b / batch, b % batch, row, column)] =
            fixed ? *fixed : draw(type, random) * (which == kA ? case_.scale_of_a : 1);
      }
    }
  }
  matrix.array = DeviceArray(runtime_, type.type, matrix.values);
  return matrix;
}

Trial::Trial(const Runtime& runtime, const Case& tried)
    : runtime_(runtime), case_(tried), types_(gemm::types_of(tried.problem)) {
  const Problem& p = tried.problem;
  const auto made = [&](Matrix& matrix, Matrix value) {
    matrix = std::move(value);
    return Buffer(matrix.array.get(), matrix.offset);
  };
  const auto like_c = [&](int which) { return make(which, p.c, p.m, p.n, p.batch, p.outer_batch); };
  operands.a = made(a_, make(kA, p.a, p.m, p.k, p.batch, p.outer_batch));
  if (types_.has_blocks()) {
    draw_blocks();
  } else {
    operands.b = made(b_, p.stack != 0 ? make(kB, p.b, p.k, p.n, p.stack)
                                       : make(kB, p.b, p.k, p.n, p.batch, p.outer_batch));
  }
  operands.c = made(c_, like_c(kC));
  if (tried.has_bias) operands.bias = made(bias_, make(kBias, {}, 1, p.n));
  if (tried.has_gated) operands.gated = made(gated_, like_c(kGated));
  if (tried.has_residual) operands.residual = made(residual_, like_c(kResidual));
  operands.alpha = tried.alpha;
  operands.beta = tried.beta;
  const auto lowest = static_cast<float>(types_.requantizes() ? types_.c->lowest : 0);
  operands.clamp_min = types_.is_integer() ? lowest + 20 : -0.5F;
  operands.clamp_max = types_.is_integer() ? lowest + 230 : 1.25F;
  operands.quantization = tried.quantization;
  if (tried.has_column_zeros)
    operands.quantization.b_zeros = made(zeros_, make(kZeros, {}, 1, p.n));
  if (tried.scales_each_column) draw_scales();
  if (p.stack != 0) draw_indices();
}

void Trial::draw_blocks() {
  const Problem& p = case_.problem;
  const std::size_t inner = p.stack != 0 ? p.stack : p.b.batch_stride == 0 ? 1 : p.batch;
  const std::size_t outer = p.stack != 0 || p.b.outer_stride == 0 ? 1 : p.outer_batch;
  const BlockWeights& groups = case_.groups;
  const BlockWeights weights{
      types_.b->type,        p.n, p.k, inner * outer, groups.group_size, groups.scale_type,
      groups.has_zero_points};
  const std::size_t rows = weights.n * weights.batch;
  const types::StoredBlocks stored(types::element_of(weights), rows, p.k, case_.seed,
                                   types::StoredBlocks::Values::Any);
  b_ = {1, p.k, inner > 1 ? p.n * p.k : 0, outer > 1 ? inner * p.n * p.k : 0, 0};
  for (std::size_t row = 0; row < rows; ++row) {
    const std::vector<double> values = stored.weights(row);
    b_.values.insert(b_.values.end(), values.begin(), values.end());
  }
  operands.packed_b = &blocks_.emplace(runtime_.pack_blocks(
      runtime_.queue(), weights, stored.bytes().data(), stored.bytes().size()));
}

void Trial::draw_indices() {
  const Problem& p = case_.problem;
  std::mt19937 random(case_.seed);
  indices_.resize(1 + p.batch +
                  (p.outer_batch - 1) * (p.index_stride != kDense ? p.index_stride : p.batch));
  for (double& index : indices_) index = double(random() % (p.stack + 2)) - 1;
  indices_array_ = DeviceArray(runtime_, ElementType::INT32, indices_);
  operands.indices = {indices_array_.get(), 1};
}

void Trial::draw_scales() {
  const std::size_t n = case_.problem.n;
  std::mt19937 random(case_.seed);
  scales_.resize(2 * n);
  for (std::size_t column = 0; column < n; ++column) {
    // A power of two makes ties common.
    scales_[column] = (1 << 30) + (random() % 2 == 0 ? 0 : random() % (1 << 30));
    scales_[n + column] = double(random() % 16) - 2;
  }
  scales_array_ = DeviceArray(runtime_, ElementType::INT32, scales_);
  operands.quantization.multipliers = {scales_array_.get(), 0};
  operands.quantization.shifts = {scales_array_.get(), n};
}

double Trial::finish(double sum, std::size_t column) const {
  const Problem& p = case_.problem;
  const Quantization& q = case_.quantization;
  const double lowest = types_.c->lowest;
  const double highest = types_.c->highest;
  if (!types_.requantizes()) {
    const double value = activate(sum, p.activation, operands.clamp_min, operands.clamp_max);
    return types_.is_integer() ? std::clamp(value, lowest, highest) : value;
  }
  const double scaled = scales_.empty()
                            ? rescale(sum, q.multiplier, q.shift, q.rounding)
                            : rescale(sum, scales_[column], scales_[p.n + column], q.rounding);
  const double centred =
      activate(scaled, p.activation, operands.clamp_min - q.c_zero, operands.clamp_max - q.c_zero);
  return std::clamp(centred + q.c_zero, lowest, highest);
}

void Trial::run(const std::optional<Choice>& forced, bool packs) {
  const Problem& problem = case_.problem;
  std::optional<PackedRhs> weights = blocks_;
  if (packs && !weights) weights = runtime_.pack(runtime_.queue(), problem, operands.b, {}, forced);
  Operands given = operands;
  if (weights) {
    given.b = {};
    given.packed_b = &*weights;
  }
  const Plan plan =
      weights ? runtime_.plan(problem, *weights, forced) : runtime_.plan(problem, forced);
  const auto& facts = kernels::description_of(plan.explanation().choice.launch.kernel).facts;
  rounds_ = facts.uses_tensor_cores
                ? types_.may_round
                : types_.may_sum_in_half && runtime_.device().has("cl_khr_fp16");
  rounds_to_bytes_ = facts.rounds_operands && !facts.uses_tensor_cores;
  plan.run(runtime_.queue(), given);
}

Trial::Expected Trial::expected_at(std::size_t outer, std::size_t batch, std::size_t row,
                                   std::size_t column) const {
  const Problem& p = case_.problem;
  const Quantization& q = case_.quantization;
  double sum = 0;
  double size = 0;
  double squares = 0;
  double largest_a = 0;
  double squares_of_b = 0;
  const auto add = [&](double term) { sum += term, size += std::abs(term); };
  std::size_t b_at = b_.at(outer, batch, 0, column);
  if (p.stack != 0) {
    const double index =
        indices_[1 + batch + outer * (p.index_stride != kDense ? p.index_stride : p.batch)];
    b_at = b_.at(0, std::clamp<double>(index, 0, p.stack - 1), 0, column);
  }
  const double b_zero =
      case_.has_column_zeros ? zeros_.values[zeros_.at(0, 0, 0, column)] : q.b_zero;
  for (std::size_t k = 0; k < (case_.alpha != 0 ? p.k : 0); ++k) {
    const double a = case_.alpha * (a_.values[a_.at(outer, batch, row, k)] - q.a_zero);
    const double b = b_.values[b_at + k * b_.row_stride] - b_zero;
    const double term = a * b;
    const double weight = std::abs(term) + (blocks_ ? std::abs(a) : 0);
    sum += term, size += weight, squares += weight * weight;
    largest_a = std::max(largest_a, std::abs(a)), squares_of_b += b * b;
  }
  const double rounded = rounds_to_bytes_ ? largest_a * std::sqrt(squares_of_b)
                         : rounds_        ? std::sqrt(squares)
                                          : 0;
  if (case_.beta != 0) add(case_.beta * c_.values[c_.at(outer, batch, row, column)]);
  if (case_.has_bias) add(bias_.values[bias_.at(0, 0, 0, column)]);
  double expected = finish(sum, column);
  if (case_.has_gated) expected *= gated_.values[gated_.at(outer, batch, row, column)];
  if (case_.has_residual) {
    const double residual = residual_.values[residual_.at(outer, batch, row, column)];
    expected += residual, size += std::abs(residual);
  }
  if (p.activation == Activation::Clamp && (case_.has_gated || case_.has_residual)) size += 1;

  const double bound =
      1.2 * double(p.k + 8) * 0x1p-24 + (p.activation > Activation::Clamp ? 0x1p-19 : 0);
  const double allowed = types_.is_integer() ? 0
                                             : bound * size + 0x1p-6 * rounded +
                                                   types_.c->relative_error * std::abs(expected) +
                                                   types_.c->absolute_error;
  return {expected, allowed};
}

double Trial::normalized_squared_error() const {
  const Problem& p = case_.problem;
  const std::vector<double> got = result();
  double errors = 0;
  double squares = 0;
  for (std::size_t at = 0; at < p.m * p.n; ++at) {
    const double expected = expected_at(0, 0, at / p.n, at % p.n).value;
    errors += std::pow(got[c_.at(0, 0, at / p.n, at % p.n)] - expected, 2);
    squares += expected * expected;
  }
  return errors / squares;
}

::testing::AssertionResult Trial::is_right() const {
  const Problem& p = case_.problem;
  std::vector<double> got = result();
  for (std::size_t b = 0; b < p.batch * p.outer_batch; ++b) {
    for (std::size_t row = 0; row < p.m; ++row) {
      for (std::size_t column = 0; column < p.n; ++column) {
        const double value =
            std::exchange(got[c_.at(b / p.batch, b % p.batch, row, column)], kAroundC);
        const Expected expected = expected_at(b / p.batch, b % p.batch, row, column);
        if (std::abs(value - expected.value) <= expected.allowed_error) continue;
        return ::testing::AssertionFailure()
               << "C[" << b / p.batch << "][" << b % p.batch << "][" << row << "][" << column
               << "] is " << value << ", not " << expected.value << ", for " << case_;
      }
    }
  }
  const auto touched = std::find_if(got.begin(), got.end(), [](double x) { return x != kAroundC; });
  if (touched == got.end()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "element " << touched - got.begin() << ", outside C, was written, for " << case_;
}

}  // namespace mlgo::testing
