#include <tuple>

#include "gemm/draws.hpp"

namespace mlgo::testing {
namespace {

/// Sums that a narrower accumulator, or a float one for bytes, would get wrong.
void expect_exact_long_sum(const Runtime& runtime, const Choice& choice, const Problem& storage,
                           bool packs) {
  // Packed, so long a K is wider than some devices' images.
  if (choice.config.export_cl_image) return;
  const bool is_quantized = storage.dtype == DataType::QASYMM8;
  Case tried{storage};
  tried.problem.m = tried.problem.n = 1;
  tried.problem.k = is_quantized ? 32768 : 4096;
  tried.all_of_a = tried.all_of_b = is_quantized ? 255 : 1;
  tried.quantization.shift = 22;
  Trial trial(runtime, tried);
  trial.run(choice, packs);
  EXPECT_EQ(trial.result()[0], !is_quantized ? 4096 : storage.requantize ? 254 : 2130739200);
}

class Property : public ::testing::TestWithParam<std::tuple<Kernel, GemmType, DataType>> {};

// A build costs far more than a run, so each drawn kernel reduces many drawn cases.
TEST_P(Property, MatchesTheReference) {
  const auto [kernel, family, dtype] = GetParam();
  const Runtime& runtime = shared_runtime();
  const kernels::Target target{runtime.device(), types::types_of(dtype)};
  if (const auto reason = kernels::why_unsupported(kernel, target)) GTEST_SKIP() << *reason;
  Draws draws(setting("MLGO_TEST_SEED", 1) * 1000 + unsigned(dtype) * 100 + unsigned(kernel) * 10 +
              unsigned(family));
  for (unsigned build = 0; build < setting("MLGO_TEST_KERNELS", 1); ++build) {
    const auto choice = draws.choice(kernel, family, target);
    ASSERT_TRUE(choice) << "nothing in the kernel's ranges can run";
    const Problem storage = draws.storage(dtype);
    const bool packs = draws.one_in(2);
    SCOPED_TRACE(to_string(choice->config) + " " + to_string(choice->launch) +
                 (packs ? ", packed once" : ""));
    int checked = 0;  // Only a size past the image limit may be refused.
    for (unsigned run = 0; run < setting("MLGO_TEST_CASES", 16); ++run) {
      Trial trial(runtime, draws.sized(storage, setting("MLGO_TEST_SIZE", 160)));
      const std::string refusal = error_of([&] { trial.run(choice, packs); });
      if (refusal.find("needs an image of") != std::string::npos) continue;
      ASSERT_EQ(refusal, kNothingThrown);
      ASSERT_TRUE(trial.is_right());
      ++checked;
    }
    EXPECT_GT(checked, 0);
    expect_exact_long_sum(runtime, *choice, storage, packs);
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, Property,
                         ::testing::Combine(::testing::ValuesIn(kernels::all_kernels()),
                                            ::testing::Values(GemmType::Native,
                                                              GemmType::ReshapedOnlyRhs,
                                                              GemmType::Reshaped),
                                            ::testing::ValuesIn(types::data_types())),
                         [](const auto& test) {
                           return to_string(std::get<0>(test.param)) + "_" +
                                  to_string(std::get<1>(test.param)) + "_" +
                                  to_string(std::get<2>(test.param));
                         });

}  // namespace
}  // namespace mlgo::testing
