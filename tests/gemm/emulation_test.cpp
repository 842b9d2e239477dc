#include <cfloat>
#include <cmath>
#include <random>

#include "gemm/device_array.hpp"
#include "gemm/fixture.hpp"
#include "gemm/product.hpp"
#include "kernels/posed_devices.hpp"

namespace mlgo::testing {
namespace {

TEST(Emulation, IsTheCallersChoiceAndOnlyForF32) {
  Problem problem{8, 8, 8};
  EXPECT_FALSE(gemm::types_of(problem).may_emulate);
  problem.precision = Precision::Emulated;
  EXPECT_EQ(to_string(gemm::types_of(problem).dtype), "F32_EMULATED");
  problem.order = Order::ColumnMajor;
  EXPECT_TRUE(gemm::product_of(problem).types.may_emulate);
  for (const char* name : {"f16", "f32_bf16", "f32_q4_0"}) {
    problem.dtype = parse_data_type(name);
    EXPECT_EQ(gemm::types_of(problem).dtype, problem.dtype);
    EXPECT_FALSE(gemm::types_of(problem).may_round);
  }
  problem.dtype = parse_data_type("f32_emulated");
  problem.precision = Precision::Full;
  EXPECT_EQ(gemm::types_of(problem).dtype, DataType::F32);
}

TEST(Emulation, TakesWeightsThatWerePackedForF32) {
  const Runtime& runtime = shared_runtime();
  const DeviceArray a(runtime, ElementType::F32, {1, 2});
  const DeviceArray b(runtime, ElementType::F32, {3, 4});
  const DeviceArray c(runtime, ElementType::F32, {0});
  Problem problem{1, 1, 2};
  const PackedRhs weights = runtime.pack(runtime.queue(), problem, b.get());
  problem.precision = Precision::Emulated;
  Operands operands{a.get(), nullptr, c.get()};
  operands.packed_b = &weights;
  runtime.gemm(runtime.queue(), problem, operands);
  EXPECT_EQ(c.read()[0], 11);
}

TEST(Emulation, FallsBackToAKernelThatReadsTheSameWeights) {
  const types::Types types = types::types_of(types::emulated_f32());
  for (const char* config : {"[2,32,32,1,0,0,0]", "[2,16,32,4,1,0,0]", "[2,32,32,1,0,1,0]"}) {
    const Choice leaf =
        choice_of(std::string("gemm-config-reshaped-only-rhs, ") + config + ", kernel=bf16x6");
    const Choice plain = kernels::fallback_of(leaf, types);
    EXPECT_EQ(kernels::why_unsupported(plain, {posed_hopper(), types}), std::nullopt) << config;
    EXPECT_EQ(kernels::rhs_format(plain, types), kernels::rhs_format(leaf, types)) << config;
  }
}

class OnTensorCores : public ::testing::Test {
 protected:
  void SetUp() override {
    const kernels::Target target{runtime_.device(), types::types_of(types::emulated_f32())};
    if (const auto reason = kernels::why_unsupported(Kernel::Bf16x6, target))
      GTEST_SKIP() << *reason;
  }

  /// A and B both lie along K. Plain F32 follows its trees.
  std::vector<double> product(const std::vector<double>& a, const std::vector<double>& b,
                              std::size_t side, bool emulates) const {
    Problem problem{side, side, a.size() / side};
    problem.b.transposed = true;
    std::optional<Choice> forced;
    if (emulates) {
      problem.precision = Precision::Emulated;
      forced = {{GemmType::Native, 2, 32, 32}, parse_launch("kernel=bf16x6, balance=1")};
    }
    const DeviceArray lhs(runtime_, ElementType::F32, a);
    const DeviceArray rhs(runtime_, ElementType::F32, b);
    const DeviceArray c(runtime_, ElementType::F32, std::vector<double>(side * side));
    runtime_.plan(problem, forced).run(runtime_.queue(), {lhs.get(), rhs.get(), c.get()});
    return c.read();
  }

  double times(float a, float b) const { return product({a}, {b}, 1, true)[0]; }

  const Runtime& runtime_ = shared_runtime();
};

/// From float64, over every 251st element of C.
double relative_error(const std::vector<double>& a, const std::vector<double>& b, std::size_t side,
                      const std::vector<double>& c) {
  const std::size_t k = a.size() / side;
  double errors = 0;
  double sums = 0;
  for (std::size_t at = 0; at < c.size(); at += 251) {
    double exact = 0;
    for (std::size_t i = 0; i < k; ++i) exact += a[at / side * k + i] * b[at % side * k + i];
    errors += std::pow(c[at] - exact, 2);
    sums += exact * exact;
  }
  return std::sqrt(errors / sums);
}

TEST_F(OnTensorCores, IsNoLessExactThanPlainF32) {
  const std::size_t side = setting("MLGO_TEST_SIZE", 1024);
  std::mt19937 random(1);
  for (const std::size_t k : {64, 256, 1024, 8192}) {
    // With one sign, the tensor cores' truncation cannot cancel out.
    for (const float least : {-1.0F, 0.0F}) {
      std::uniform_real_distribution<float> draw(least, 1);
      std::vector<double> a(side * k);
      std::vector<double> b(side * k);
      for (double& value : a) value = draw(random);
      for (double& value : b) value = draw(random);
      const double plain = relative_error(a, b, side, product(a, b, side, false));
      const double emulated = relative_error(a, b, side, product(a, b, side, true));
      const std::string name = "k" + std::to_string(k) + (least < 0 ? "_signed" : "_positive");
      RecordProperty(name, ::testing::PrintToString(std::pair(plain, emulated)));
      EXPECT_LE(emulated, plain) << name;
    }
  }
}

TEST_F(OnTensorCores, KeepsEveryBitOfNormalValues) {
  for (const float value : {FLT_MAX, -0x1.fffffep-100F, 0x1.555556p0F}) {
    EXPECT_EQ(times(value, 1), value);
    EXPECT_EQ(times(1, value), value);
  }
}

TEST_F(OnTensorCores, LosesBitsBelowThoseOfBf16) {
  EXPECT_EQ(times(0x1p-133F, 0x1p100F), 0x1p-33F);
  EXPECT_EQ(times(0x1p-140F, 0x1p100F), 0);
}

TEST_F(OnTensorCores, TurnsInfinitiesIntoNan) {
  for (const float value : {INFINITY, -INFINITY, NAN}) {
    EXPECT_TRUE(std::isnan(times(value, 2)));
    EXPECT_TRUE(std::isnan(times(2, value)));
  }
}

}  // namespace
}  // namespace mlgo::testing
