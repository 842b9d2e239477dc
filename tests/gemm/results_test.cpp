#include <array>
#include <cmath>

#include "gemm/choice_traits.hpp"
#include "gemm/fixture.hpp"

namespace mlgo::testing {
namespace {

std::vector<double> checked_result(const Case& tried, const std::string& leaf, bool packs = false) {
  Trial trial(shared_runtime(), tried);
  trial.run(choice_of(leaf), packs);
  EXPECT_TRUE(trial.is_right()) << leaf;
  return trial.result();
}

// Here as in every trial, C starts full of NaN when beta is 0.
TEST(Results, AwkwardSizesAreRight) {
  constexpr std::size_t kSizes[] = {1, 2, 3, 5, 17, 63, 65, 127};
  for (const std::string& leaf : {kPlainLeaf, kPanelsLeaf, kSplitLeaf}) {
    for (std::size_t i = 0; i < 64; ++i) {
      checked_result({{kSizes[i / 8], kSizes[i % 8], kSizes[(i / 8 + i) % 8]}}, leaf, i % 3 == 0);
    }
  }
}

TEST(Results, GapsAndSurroundingsAreUntouched) {
  Case tried{{9, 11, 50, 2}, 1.5F, 0.5F, true, {1, 3, 5, 7}};
  tried.problem.a.ld = 53;
  tried.problem.b.ld = 12;
  tried.problem.c = {false, 17, 201};
  for (const std::string& leaf : {kPlainLeaf, kPanelsLeaf, kSplitLeaf}) checked_result(tried, leaf);
}

TEST(Results, AlphaOfZeroKeepsNanOut) {
  Case tried{kSmall, 0, 0.5F, true};
  tried.all_of_a = tried.all_of_b = NAN;
  for (const bool packs : {false, true}) checked_result(tried, kSplitLeaf, packs);
}

TEST(Results, KOfZeroOnlyScalesC) {
  for (const bool packs : {false, true}) {
    checked_result({{9, 11, 0}, 1, 0.5F, true}, kSplitLeaf, packs);
    checked_result({{9, 11, 0}}, kSplitLeaf, packs);
  }
}

TEST(Results, NanIsNotHiddenByAnActivation) {
  for (const Activation activation : {Activation::Relu, Activation::Clamp, Activation::Gelu}) {
    Case tried{{4, 4, 4}};
    tried.problem.activation = activation;
    tried.all_of_a = NAN;
    Trial trial(shared_runtime(), tried);
    trial.run(choice_of(kPlainLeaf));
    EXPECT_TRUE(std::isnan(trial.result()[0])) << tried;
  }
}

TEST(Results, AnEmptyProductDoesNothingButSignal) {
  const Runtime& runtime = shared_runtime();
  for (const Problem& empty : {Problem{0, 3, 3}, Problem{3, 0, 3}, Problem{3, 3, 3, 0}}) {
    Trial trial(runtime, {empty});
    runtime.gemm(runtime.queue(), empty, trial.operands);
    trial.run(choice_of(kPanelsLeaf), /*packs=*/true);
    cl::Event done;
    runtime.gemm(runtime.queue(), empty, Operands{}, {nullptr, 0, &done()});
    EXPECT_EQ(done.wait(), CL_SUCCESS);
    EXPECT_TRUE(trial.is_right());
  }
}

TEST(Results, HalvesAreSummedInFloat) {
  Case tried{{1, 1, 4096, 1, DataType::F16}};
  tried.all_of_a = tried.all_of_b = 1;
  EXPECT_EQ(checked_result(tried, kPlainLeaf)[0], 4096);
}

TEST(Results, BytesAreSummedExactlyUpToTheLimit) {
  Case tried{{1, 1, 32768, 1, DataType::QASYMM8}};
  tried.all_of_a = tried.all_of_b = 255;
  EXPECT_EQ(checked_result(tried, kPlainLeaf)[0], 2130739200);
  tried.problem.k = 33025;
  EXPECT_EQ(checked_result(tried, kPlainLeaf)[0], 2147450625);
  tried.all_of_a = 0;
  tried.quantization.a_zero = 255;
  EXPECT_EQ(checked_result(tried, kPlainLeaf)[0], -2147450625);
}

TEST(Results, RequantisingRoundsTiesAndSaturates) {
  // A quarter of each, plus 128. The multiplier's ties go up, and the shift's away from zero.
  const std::vector<double> sums{0, 1, -1, 2, -2, 4, 6, -6, 508, 512, -516, INT32_MAX, INT32_MIN};
  const std::vector<double> bytes{128, 129, 128, 129, 127, 129, 130, 126, 255, 255, 0, 255, 0};
  Case tried{{1, sums.size(), 1, 1, DataType::QASYMM8}};
  tried.problem.requantize = true;
  tried.quantization = {0, 0, 128, 1 << 30, 1};
  tried.all_of_a = 0;
  Trial trial(shared_runtime(), tried);
  const DeviceArray bias(shared_runtime(), ElementType::INT32, sums);
  trial.operands.bias = bias.get();
  trial.run(choice_of(kPlainLeaf));
  std::vector<double> got = trial.result();
  got.resize(bytes.size());
  EXPECT_EQ(got, bytes);
}

// Only the pages that hold an element are ever touched.
TEST(Results, AddressesPastFourGibibytesDoNotWrap) {
  const Runtime& runtime = shared_runtime();
  constexpr std::size_t kLd = (std::size_t{1} << 31) + 1;
  constexpr std::size_t kBytes = 2 * kLd + 64;
  if (runtime.device().max_buffer_bytes < kBytes) GTEST_SKIP() << "no buffer can be that large";
  const cl::Buffer all(cl::Context(runtime.context(), true), CL_MEM_READ_WRITE, kBytes);
  const cl::CommandQueue queue(runtime.queue(), true);
  Problem problem{3, 1, 3, 1, DataType::QASYMM8};
  problem.requantize = true;
  problem.a.ld = problem.b.ld = problem.c.ld = kLd;
  const Operands operands{{all(), 0}, {all(), 16}, {all(), 32}};

  for (const char* leaf : {"gemm-config-native, [2,4,4], lws=4x2",
                           "gemm-config-native, [4,4,4], kernel=tiled, lws=1x1",
                           "gemm-config-native, [1,4,4], kernel=gemv, lws=1x1x2, split_k=2",
                           "gemm-config-native, [1,4,4], kernel=cached",
                           "gemm-config-reshaped, [2,4,4,1,1,1,1,0,0], lws=4x2"}) {
    const Choice choice = choice_of(leaf);
    if (choice.launch.kernel == Kernel::Cached && runtime.device().is_gpu) continue;
    // Each line holds a row of A, a row of B and a row of C.
    std::array<unsigned char, 33> line{};
    for (unsigned char row = 0; row < 3; ++row) {
      line[0] = line[1] = line[2] = row + 1;
      line[16] = 1 << row;
      ASSERT_EQ(queue.enqueueWriteBuffer(all, CL_TRUE, row * kLd, 33, line.data()), CL_SUCCESS);
    }
    runtime.plan(problem, choice).run(queue(), operands);
    for (std::size_t row = 0; row < 3; ++row) {
      ASSERT_EQ(queue.enqueueReadBuffer(all, CL_TRUE, row * kLd, 33, line.data()), CL_SUCCESS);
      EXPECT_EQ(line[32], 7 * (row + 1)) << leaf;
    }
  }
}

TEST(Results, SplitSumsRepeatBitForBit) {
  const Case tried{{5, 40, 3000}};
  // With `async`, which only NVIDIA runs, the last group to arrive may add the sums.
  for (const std::string& leaf : {kSplitLeaf, kSplitLeaf + ", async=1"}) {
    const Choice choice = choice_of(leaf);
    if (choice.launch.async &&
        (!kernels::ptx_is_allowed() ||
         kernels::why_unsupported(choice,
                                  {shared_runtime().device(), types::types_of(DataType::F32)}))) {
      continue;
    }
    const std::vector<double> first = checked_result(tried, leaf);
    for (int again = 0; again < 5; ++again) EXPECT_EQ(checked_result(tried, leaf), first);
  }
}

}  // namespace
}  // namespace mlgo::testing
