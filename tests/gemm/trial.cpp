#include "gemm/trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include "gemm/reference.hpp"

namespace mlgo::testing {
namespace {

enum Which { kA, kB, kC, kBias };

constexpr double kAroundC = 77;

ElementType stored_as(int which, const Problem& problem) {
  if (problem.dtype != DataType::QASYMM8) {
    return problem.dtype == DataType::F16 ? ElementType::F16 : ElementType::F32;
  }
  return which == kBias || (which == kC && !problem.requantize) ? ElementType::INT32
                                                                : ElementType::QASYMM8;
}

double draw(ElementType type, std::mt19937& random) {
  if (type == ElementType::QASYMM8) return random() % 256;
  if (type == ElementType::INT32) return double(random() % 20001) - 10000;
  const int bits = type == ElementType::F16 ? 11 : 24;
  return std::ldexp(random() >> (32 - bits), 1 - bits) - 1;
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
  out << to_string(p.dtype) << (p.requantize ? " requantised " : " ") << p.m << 'x' << p.n << 'x'
      << p.k << 'x' << p.batch << " order " << int(p.order) << " activation " << int(p.activation)
      << " alpha " << tried.alpha << " beta " << tried.beta << " bias " << tried.has_bias
      << " (transposed, ld, batch stride, offset):";
  const Layout layouts[] = {p.a, p.b, p.c};
  for (int i = 0; i < 3; ++i) {
    out << " (" << layouts[i].transposed << ", " << long(layouts[i].ld) << ", "
        << long(layouts[i].batch_stride) << ", " << tried.offsets[i] << ")";
  }
  return out;
}

Trial::Matrix Trial::make(int which, const Layout& layout, std::size_t rows, std::size_t columns,
                          std::size_t batch) const {
  const bool is_c = which == kC;
  const ElementType type = stored_as(which, case_.problem);
  const double gap = type == ElementType::F32 || type == ElementType::F16 ? NAN : 201;
  const bool by_rows =
      which == kBias || (case_.problem.order == Order::RowMajor) != layout.transposed;
  const std::size_t ld = layout.ld != kDense ? layout.ld : by_rows ? columns : rows;
  Matrix matrix{
      by_rows ? ld : 1, by_rows ? 1 : ld,
      layout.batch_stride != kDense ? layout.batch_stride : ld * (by_rows ? rows : columns),
      case_.offsets[which]};
  // Inputs end exactly at their last element, so that a checker sees any read past it.
  const std::size_t used =
      rows * columns * batch == 0 ? 1 : matrix.at(batch - 1, rows - 1, columns - 1) + 1;
  matrix.values.assign(used + (is_c ? 9 : 0), is_c ? kAroundC : gap);

  std::mt19937 random(case_.seed * 4 + which);
  std::optional<double> fixed;
  if (which == kA) fixed = case_.all_of_a;
  if (which == kB) fixed = case_.all_of_b;
  if (is_c && case_.beta == 0) fixed = gap;
  for (std::size_t b = 0; b < batch; ++b) {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = 0; column < columns; ++column) {
        matrix.values[matrix.at(b, row, column)] = fixed ? *fixed : draw(type, random);
      }
    }
  }
  matrix.array = DeviceArray(runtime_, type, matrix.values);
  return matrix;
}

Trial::Trial(const Runtime& runtime, const Case& tried) : runtime_(runtime), case_(tried) {
  const Problem& p = tried.problem;
  a_ = make(kA, p.a, p.m, p.k, p.batch);
  b_ = make(kB, p.b, p.k, p.n, p.batch);
  c_ = make(kC, p.c, p.m, p.n, p.batch);
  bias_ = make(kBias, {}, 1, p.n, 1);
  operands = {{a_.array.get(), a_.offset},
              {b_.array.get(), b_.offset},
              {c_.array.get(), c_.offset},
              {tried.has_bias ? bias_.array.get() : nullptr, bias_.offset},
              tried.alpha,
              tried.beta};
  const bool is_quantized = p.dtype == DataType::QASYMM8;
  operands.clamp_min = is_quantized ? 20 : -0.5F;
  operands.clamp_max = is_quantized ? 230 : 1.25F;
  operands.quantization = tried.quantization;
  if (tried.scales_each_column) draw_scales();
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
  if (!p.requantize) return activate(sum, p.activation, operands.clamp_min, operands.clamp_max);
  const double scaled = scales_.empty() ? rescale(sum, q.multiplier, q.shift)
                                        : rescale(sum, scales_[column], scales_[p.n + column]);
  const double centred =
      activate(scaled, p.activation, operands.clamp_min - q.c_zero, operands.clamp_max - q.c_zero);
  return std::clamp(centred + q.c_zero, 0.0, 255.0);
}

void Trial::run(const std::optional<Choice>& forced, bool packs) {
  const Problem& problem = case_.problem;
  if (!packs) return runtime_.plan(problem, forced).run(runtime_.queue(), operands);
  const PackedRhs weights = runtime_.pack(runtime_.queue(), problem, operands.b, {}, forced);
  Operands packed = operands;
  packed.b = {};
  packed.packed_b = &weights;
  runtime_.plan(problem, weights, forced).run(runtime_.queue(), packed);
}

::testing::AssertionResult Trial::is_right() const {
  const Problem& p = case_.problem;
  const bool is_smooth = p.activation == Activation::Gelu || p.activation == Activation::Silu;
  const double bound = 1.2 * double(p.k + 8) * 0x1p-24 + (is_smooth ? 0x1p-19 : 0);
  const Quantization& q = case_.quantization;
  std::vector<double> got = result();
  for (std::size_t batch = 0; batch < p.batch; ++batch) {
    for (std::size_t row = 0; row < p.m; ++row) {
      for (std::size_t column = 0; column < p.n; ++column) {
        double sum = 0;
        double size = 0;
        const auto add = [&](double term) { sum += term, size += std::abs(term); };
        const double* a = a_.values.data() + a_.at(batch, row, 0);
        const double* b = b_.values.data() + b_.at(batch, 0, column);
        for (std::size_t k = 0; k < (case_.alpha != 0 ? p.k : 0); ++k) {
          add(double(case_.alpha) * (a[k * a_.column_stride] - q.a_zero) *
              (b[k * b_.row_stride] - q.b_zero));
        }
        const std::size_t at = c_.at(batch, row, column);
        if (case_.beta != 0) add(double(case_.beta) * c_.values[at]);
        if (case_.has_bias) add(bias_.values[bias_.at(0, 0, column)]);
        const double expected = finish(sum, column);
        double allowed = p.dtype == DataType::QASYMM8 ? 0 : bound * size;
        if (p.dtype == DataType::F16) allowed += 0x1p-11 * std::abs(expected) + 0x1p-25;
        if (!(std::abs(got[at] - expected) <= allowed)) {
          return ::testing::AssertionFailure()
                 << "C[" << batch << "][" << row << "][" << column << "] is " << got[at] << ", not "
                 << expected << ", for " << case_;
        }
        got[at] = kAroundC;
      }
    }
  }
  const auto touched = std::find_if(got.begin(), got.end(), [](double x) { return x != kAroundC; });
  if (touched == got.end()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "element " << touched - got.begin() << ", outside C, was written, for " << case_;
}

}  // namespace mlgo::testing
