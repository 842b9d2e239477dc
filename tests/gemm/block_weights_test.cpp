// The shipped trees' choices for block-quantised weights. On a GPU, these are the kernels that
// round.

#include <cmath>
#include <limits>

#include "gemm/trial.hpp"

namespace mlgo::testing {
namespace {

std::vector<DataType> block_types() {
  std::vector<DataType> some;
  for (const DataType dtype : types::data_types()) {
    const types::Types types = types::types_of(dtype);
    if (types.has_blocks() && types.a->type == ElementType::F32) some.push_back(dtype);
  }
  return some;
}

Case case_of(DataType dtype, std::size_t m, std::size_t n, std::size_t k) {
  Case tried{{m, n, k}};
  tried.problem.dtype = dtype;
  return tried;
}

class Accuracy : public ::testing::TestWithParam<DataType> {};

/// Rounds A to bytes, and runs on any device.
const Choice kDotChoice{{GemmType::Reshaped, 2, 4, 32, 1, 1, true, true}, {Kernel::Dot, {4, 1, 2}}};

double worst_error_beyond_the_range_of_f16(DataType dtype, const std::optional<Choice>& choice) {
  double worst = 0;
  for (const auto& [m, n] : {std::pair(1, 1024), {2, 77}, {13, 208}, {141, 67}, {520, 35}}) {
    for (const double scale : {0x1p-70, 1.0, 0x1p90}) {
      Case tried = case_of(dtype, m, n, 512);
      tried.scale_of_a = scale;
      Trial trial(shared_runtime(), tried);
      trial.run(choice);
      const double error = trial.normalized_squared_error();
      EXPECT_LE(error, 1e-4) << tried << ", with A scaled by " << scale;
      worst = std::max(worst, error);
    }
  }
  return worst;
}

TEST_P(Accuracy, HoldsFarBeyondTheRangeOfF16) {
  RecordProperty("worst_error", ::testing::PrintToString(
                                    worst_error_beyond_the_range_of_f16(GetParam(), std::nullopt)));
}

TEST_P(Accuracy, HoldsWithActivationsAsBytes) {
  RecordProperty("worst_error", ::testing::PrintToString(
                                    worst_error_beyond_the_range_of_f16(GetParam(), kDotChoice)));
}

TEST_P(Accuracy, AnActivationThatIsNotANumberShows) {
  for (const std::size_t m : {1, 13}) {
    Case tried = case_of(GetParam(), m, 32, 256);
    tried.all_of_a = std::numeric_limits<double>::quiet_NaN();
    for (const auto& choice : {std::optional<Choice>(), std::optional(kDotChoice)}) {
      Trial trial(shared_runtime(), tried);
      trial.run(choice);
      EXPECT_TRUE(std::isnan(trial.result()[0])) << tried;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, Accuracy, ::testing::ValuesIn(block_types()),
                         [](const auto& each) { return to_string(each.param); });

}  // namespace
}  // namespace mlgo::testing
