#include "gemm/trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace mlgo::testing {
namespace {

constexpr float kAroundC = -77.25F;
constexpr float kClampMin = -0.5F;
constexpr float kClampMax = 1.25F;

double activate(double x, Activation activation) {
  switch (activation) {
    case Activation::Relu:
      return std::max(x, 0.0);
    case Activation::Clamp:
      return std::clamp<double>(x, kClampMin, kClampMax);
    case Activation::Gelu:
      return 0.5 * x * std::erfc(-x / std::sqrt(2.0));
    case Activation::Silu:
      return x / (1 + std::exp(-x));
    case Activation::None:
      break;
  }
  return x;
}

}  // namespace

Runtime& shared_runtime() {
  static auto* const runtime = new Runtime();  // Never freed: drivers go first at exit.
  return *runtime;
}

Choice choice_of(const std::string& config, const std::string& launch) {
  return {parse_config(config), parse_launch(launch)};
}

std::string file_with_leaf(const std::string& leaf) {
  const Device& device = shared_runtime().device();
  return "<header>\ngemm-version, [1,2,1]\nip-type, " + std::string(device.is_gpu ? "gpu" : "cpu") +
         "\nmlgo-version, 1\n</header>\n<heuristics-table>\n0, " + device.ip +
         ", 1, f32, best-performance, static, " + leaf.substr(0, leaf.find(',')) +
         ", [m,n,k,n]\n</heuristics-table>\n<heuristic, 0>\nl, 0, " + leaf + "\n</heuristic>\n";
}

std::ostream& operator<<(std::ostream& out, const Case& tried) {
  const Problem& p = tried.problem;
  out << p.m << 'x' << p.n << 'x' << p.k << 'x' << p.batch << " order " << int(p.order)
      << " activation " << int(p.activation) << " alpha " << tried.alpha << " beta " << tried.beta
      << " bias " << tried.has_bias << " (transposed, ld, batch stride, offset):";
  const Layout layouts[] = {p.a, p.b, p.c};
  for (int i = 0; i < 3; ++i) {
    out << " (" << layouts[i].transposed << ", " << long(layouts[i].ld) << ", "
        << long(layouts[i].batch_stride) << ", " << tried.offsets[i] << ")";
  }
  return out;
}

Trial::Matrix Trial::make(int which, const Layout& layout, std::size_t rows, std::size_t columns,
                          std::size_t batch) const {
  const bool is_c = which == 2;
  const bool by_rows = which == 3 || (case_.problem.order == Order::RowMajor) != layout.transposed;
  const std::size_t ld = layout.ld != kDense ? layout.ld : by_rows ? columns : rows;
  Matrix matrix{by_rows ? ld : 1, by_rows ? 1 : ld,
                layout.batch_stride != kDense ? layout.batch_stride : ld * (by_rows ? rows : columns),
                case_.offsets[which]};
  // Inputs end exactly at their last element, so that a checker sees any read past it.
  const std::size_t used = rows * columns * batch == 0 ? 1 : matrix.at(batch - 1, rows - 1, columns - 1) + 1;
  matrix.values.assign(used + (is_c ? 9 : 0), is_c ? kAroundC : NAN);

  std::mt19937 random(case_.seed * 4 + which);
  for (std::size_t b = 0; b < batch; ++b) {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = 0; column < columns; ++column) {
        const float value = std::ldexp(float(random() >> 8), -23) - 1;
        matrix.values[matrix.at(b, row, column)] = is_c && case_.beta == 0 ? NAN : value;
      }
    }
  }
  matrix.buffer = cl::Buffer(cl::Context(runtime_.context(), true), CL_MEM_COPY_HOST_PTR,
                             matrix.values.size() * sizeof(float), matrix.values.data());
  return matrix;
}

Trial::Trial(const Runtime& runtime, const Case& tried) : runtime_(runtime), case_(tried) {
  const Problem& p = tried.problem;
  a_ = make(0, p.a, p.m, p.k, p.batch);
  b_ = make(1, p.b, p.k, p.n, p.batch);
  c_ = make(2, p.c, p.m, p.n, p.batch);
  bias_ = make(3, {}, 1, p.n, 1);
  operands = {{a_.buffer(), a_.offset},
              {b_.buffer(), b_.offset},
              {c_.buffer(), c_.offset},
              {tried.has_bias ? bias_.buffer() : nullptr, bias_.offset},
              tried.alpha,
              tried.beta,
              kClampMin,
              kClampMax};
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

void Trial::fill_a(float value) {
  std::fill(a_.values.begin(), a_.values.end(), value);
  opencl::check(clEnqueueWriteBuffer(runtime_.queue(), a_.buffer(), CL_TRUE, 0,
                                     a_.values.size() * sizeof(float), a_.values.data(), 0, nullptr,
                                     nullptr),
                "clEnqueueWriteBuffer");
}

std::vector<float> Trial::result() const {
  std::vector<float> values(c_.values.size());
  opencl::check(clEnqueueReadBuffer(runtime_.queue(), c_.buffer(), CL_TRUE, 0,
                                    values.size() * sizeof(float), values.data(), 0, nullptr, nullptr),
                "clEnqueueReadBuffer");
  return values;
}

::testing::AssertionResult Trial::is_right() const {
  const Problem& p = case_.problem;
  const bool is_smooth = p.activation == Activation::Gelu || p.activation == Activation::Silu;
  const double bound = 1.2 * double(p.k + 8) * 0x1p-24 + (is_smooth ? 0x1p-19 : 0);
  std::vector<float> got = result();
  for (std::size_t batch = 0; batch < p.batch; ++batch) {
    for (std::size_t row = 0; row < p.m; ++row) {
      for (std::size_t column = 0; column < p.n; ++column) {
        double sum = 0;
        double size = 0;
        const auto add = [&](double term) { sum += term, size += std::abs(term); };
        const float* a = a_.values.data() + a_.at(batch, row, 0);
        const float* b = b_.values.data() + b_.at(batch, 0, column);
        for (std::size_t k = 0; k < (case_.alpha != 0 ? p.k : 0); ++k) {
          add(double(case_.alpha) * a[k * a_.column_stride] * b[k * b_.row_stride]);
        }
        const std::size_t at = c_.at(batch, row, column);
        if (case_.beta != 0) add(double(case_.beta) * c_.values[at]);
        if (case_.has_bias) add(bias_.values[bias_.at(0, 0, column)]);
        const double expected = activate(sum, p.activation);
        if (!(std::abs(got[at] - expected) <= bound * size)) {
          return ::testing::AssertionFailure()
                 << "C[" << batch << "][" << row << "][" << column << "] is " << got[at]
                 << ", not " << expected << ", for " << case_;
        }
        got[at] = kAroundC;
      }
    }
  }
  const auto touched = std::find_if(got.begin(), got.end(), [](float x) { return x != kAroundC; });
  if (touched == got.end()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "element " << touched - got.begin() << ", outside C, was written, for " << case_;
}

}  // namespace mlgo::testing
