#include <functional>

#include "gemm/fixture.hpp"

namespace mlgo::testing {
namespace {

using Change = std::function<void(Problem&, Operands&)>;

/// What a sound product is refused with once it has been changed. C must be as it was.
std::string refusal_after(const Change& change, Problem problem = kSmall) {
  const Runtime& runtime = shared_runtime();
  Case tried{problem};
  tried.has_bias = true;
  tried.beta = problem.dtype == DataType::QASYMM8 ? 0 : 1;
  Trial trial(runtime, tried);
  const std::vector<double> before = trial.result();
  change(problem, trial.operands);
  std::string message = error_of(
      [&] { runtime.plan(problem, choice_of(kPlainLeaf)).run(runtime.queue(), trial.operands); });
  EXPECT_EQ(trial.result(), before);
  return message;
}

#define EXPECT_REFUSED(change, words, ...)                                       \
  EXPECT_THAT(refusal_after([]([[maybe_unused]] Problem& problem,                \
                               [[maybe_unused]] Operands& operands) { change; }, \
                            __VA_ARGS__),                                        \
              HasSubstr(words))

TEST(Refusals, NameTheOperandAndBothSizes) {
  EXPECT_REFUSED(operands.a.offset = 1,
                 "A needs 1804 bytes, offset included, but its buffer has 1800", kSmall);
  EXPECT_REFUSED(problem.b.ld = 12, "B needs 2396 bytes, offset included, but its buffer has 2200",
                 kSmall);
  EXPECT_REFUSED(operands.c.offset = 10,
                 "C needs 436 bytes, offset included, but its buffer has 432", kSmall);
  EXPECT_REFUSED(operands.bias.offset = 1, "the bias needs 48 bytes", kSmall);
  EXPECT_REFUSED(operands.b = {}, "the buffer of B is null", kSmall);
  constexpr Problem kRequantized{2, 3, 4, 1, DataType::QASYMM8, {}, {}, {}, {}, {}, true};
  EXPECT_REFUSED((operands.quantization.multipliers = operands.bias,
                  operands.quantization.shifts = {operands.bias.memory, 1}),
                 "shifts needs 16 bytes, offset included, but its buffer has 12", kRequantized);

  const Runtime& runtime = shared_runtime();
  const Trial trial(runtime, {kSmall});
  EXPECT_EQ(error_of([&] {
              runtime.pack(runtime.queue(), {9, 12, 50}, trial.operands.b);
            }),
            "B needs 2400 bytes, offset included, but its buffer has 2200");
}

TEST(Refusals, HugeSizesNeverWrap) {
  EXPECT_REFUSED(problem.m = (1ULL << 32) + 9, "M is 4294967305, above the limit of 1073741824",
                 kSmall);
  EXPECT_REFUSED(problem.batch = 1ULL << 31, "the batch is 2147483648, above the limit", kSmall);
  EXPECT_REFUSED(problem.m = problem.n = 65536, "C needs 17179869184 bytes", kSmall);
  EXPECT_REFUSED(problem.m = problem.n = 1 << 30, "more work-groups than the limit", kSmall);
  EXPECT_REFUSED(problem.a.ld = 1ULL << 61, "A needs 2^64 or more bytes", kSmall);
  EXPECT_REFUSED(operands.a.offset = SIZE_MAX, "A needs 2^64 or more bytes", kSmall);
}

TEST(Refusals, LayoutsThatCannotBeRight) {
  EXPECT_REFUSED(problem.a.ld = 49, "the leading dimension of A is 49", kSmall);
  EXPECT_REFUSED(problem.c.batch_stride = 98, "its matrices overlap", {9, 11, 50, 2});
  EXPECT_REFUSED(operands.a = operands.c, "C overlaps an input", {9, 11, 5});
  EXPECT_REFUSED(operands.workspace = operands.a.memory, "a buffer of its own", kSmall);
  EXPECT_REFUSED((problem.activation = Activation::Clamp, operands.clamp_min = 2),
                 "clamp_min must be at most clamp_max", kSmall);
  EXPECT_REFUSED(problem.requantize = true, "only 8-bit types can be requantised", kSmall);
}

TEST(Refusals, AWorkspaceThatIsPartOfAnOperand) {
  const Runtime& runtime = shared_runtime();
  const Plan plan = runtime.plan(kSmall, choice_of(kSplitLeaf));
  cl::Buffer whole(cl::Context(runtime.context(), true), CL_MEM_READ_WRITE, 1 << 20);
  const cl_buffer_region region{0, 1 << 19};
  const cl::Buffer part = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  Trial trial(runtime, {kSmall});
  trial.operands.c = whole();
  trial.operands.workspace = part();
  EXPECT_THAT(error_of([&] { plan.run(runtime.queue(), trial.operands); }),
              HasSubstr("the workspace overlaps A, B or C"));
}

TEST(Refusals, QuantisationOutOfRange) {
  constexpr Problem kBytes{2, 3, 4, 1, DataType::QASYMM8};
  EXPECT_REFUSED(operands.quantization.a_zero = 256,
                 "a_zero is 256, outside the range from 0 to 255", kBytes);
  EXPECT_REFUSED(operands.quantization.b_zero = -1, "b_zero is -1", kBytes);
  EXPECT_REFUSED(operands.quantization.c_zero = 300, "c_zero is 300", kBytes);
  EXPECT_REFUSED(operands.quantization.shift = 32, "shift is 32", kBytes);
  EXPECT_REFUSED(operands.beta = 1, "alpha = 1 and beta = 0", kBytes);
  EXPECT_REFUSED(problem.activation = Activation::Gelu, "not GELU or SiLU", kBytes);
  EXPECT_REFUSED(operands.quantization.shifts = operands.bias, "must be given together", kBytes);
}

TEST(Refusals, AKThatCouldOverflow) {
  constexpr Problem kLong{1, 1, 33026, 1, DataType::QASYMM8};
  EXPECT_REFUSED({}, "K is 33026, and above 33025 a sum could overflow int32", kLong);
  Case centred{kLong};
  centred.quantization = {128, 128};
  Trial trial(shared_runtime(), centred);
  trial.run(choice_of(kPlainLeaf));
  EXPECT_TRUE(trial.is_right());
}

TEST(Refusals, MissingHandles) {
  const Runtime& runtime = shared_runtime();
  const Trial trial(runtime, {kSmall});
  const Plan plan = runtime.plan(kSmall, choice_of(kPlainLeaf));
  EXPECT_EQ(error_of([&] { plan.run(nullptr, trial.operands); }), "the queue is null");
  EXPECT_THAT(error_of([&] {
                plan.run(runtime.queue(), trial.operands, {nullptr, 1});
              }),
              HasSubstr("the wait list is null"));
  EXPECT_EQ(error_of([&] { Runtime(nullptr, runtime.device().id); }), "the context is null");
}

}  // namespace
}  // namespace mlgo::testing
