#include <algorithm>
#include <tuple>

#include "gemm/draws.hpp"
#include "gemm/plan/fallbacks.hpp"
#include "gemm/product.hpp"
#include "gemm/run/step.hpp"
#include "heuristics/names.hpp"
#include "kernels/posed_devices.hpp"

namespace mlgo::testing {
namespace {

/// Sums that a narrower accumulator, or a float one for bytes, would get wrong.
void expect_exact_long_sum(const Runtime& runtime, const Choice& choice, const Problem& storage,
                           bool packs) {
  // Packed, so long a K is wider than some devices' images.
  const types::Types types = gemm::types_of(storage);
  if (choice.config.export_cl_image || types.has_blocks()) return;
  Case tried{storage};
  tried.problem.m = tried.problem.n = 1;
  tried.problem.k = types.is_integer() ? 32768 : 4096;
  tried.all_of_a = types.is_integer() ? types.a->highest : 1;
  tried.all_of_b = types.is_integer() ? types.b->highest : 1;
  const std::int32_t c_zero = types.requantizes() ? types.c->lowest : 0;
  tried.quantization = {types.a->lowest, types.b->lowest, c_zero, 1 << 30, 22};
  Trial trial(runtime, tried);
  const std::string refusal = error_of([&] { trial.run(choice, packs); });
  // That driver cannot add up so long a K, and the runtime must say so rather than be wrong.
  if (refusal.find("llvmpipe cuts long loops short") != std::string::npos) return;
  ASSERT_EQ(refusal, kNothingThrown);
  EXPECT_EQ(trial.result()[0], !types.is_integer()  ? 4096
                               : storage.requantize ? c_zero + 254
                                                    : 2130739200);
}

using Parameters = std::tuple<Kernel, GemmType, DataType>;

/// Each kernel in each family and data type that its description takes on a device that has all.
std::vector<Parameters> all_parameters() {
  std::vector<Parameters> all;
  for (const Kernel kernel : kernels::all_kernels()) {
    for (const DataType dtype : types::data_types()) {
      const types::Types types = types::types_of(dtype);
      if (kernels::why_unsupported(kernel, {posed_hopper(), types}) &&
          kernels::why_unsupported(kernel, {posed_intel(), types}) &&
          kernels::why_unsupported(kernel, {posed_cpu(), types}))
        continue;
      for (const GemmType family : heuristics::kFamilies) {
        if (family != GemmType::Reshaped &&
            kernels::description_of(kernel).fields(types).is_reshaped_only)
          continue;
        if (family != GemmType::Native || !types.has_blocks())
          all.emplace_back(kernel, family, dtype);
      }
    }
  }
  return all;
}

/// Each data type once, with the families, and the kernels that any CPU runs, in turn.
std::vector<Parameters> each_data_type() {
  std::vector<Parameters> some;
  for (const DataType dtype : types::data_types()) {
    const types::Types types = types::types_of(dtype);
    std::vector<Kernel> usable;
    for (const Kernel kernel : kernels::all_kernels()) {
      // PoCL takes five times as long to build a kernel with barriers in a loop over tiles.
      if (!kernels::why_unsupported(kernel, {posed_cpu(), types}) &&
          !kernels::description_of(kernel).facts.crosses_tiles) {
        usable.push_back(kernel);
      }
    }
    const Kernel kernel = usable[some.size() % usable.size()];
    const bool is_reshaped_only = kernels::description_of(kernel).fields(types).is_reshaped_only;
    some.emplace_back(
        kernel, is_reshaped_only ? GemmType::Reshaped : heuristics::kFamilies[some.size() % 3],
        dtype);
  }
  return some;
}

std::string name_of(const ::testing::TestParamInfo<Parameters>& test) {
  const auto [kernel, family, dtype] = test.param;
  return to_string(kernel) + "_" + to_string(family) + "_" + to_string(dtype);
}

// A build costs far more than a run, so each drawn kernel runs many drawn cases.
void expect_the_reference(const Parameters& parameters, decltype(&Draws::choice) draw_choice) {
  const auto [kernel, family, dtype] = parameters;
  const Runtime& runtime = shared_runtime();
  const kernels::Target target{runtime.device(), types::types_of(dtype)};
  if (const auto reason = kernels::why_unsupported(kernel, target)) GTEST_SKIP() << *reason;
  Draws draws(setting("MLGO_TEST_SEED", 1) * 1000 + unsigned(dtype) * 100 + unsigned(kernel) * 10 +
              unsigned(family));
  for (unsigned build = 0; build < setting("MLGO_TEST_KERNELS", 1); ++build) {
    auto choice = (draws.*draw_choice)(kernel, family, target);
    ASSERT_TRUE(choice) << "nothing in the kernel's ranges can run";
    const Problem storage = draws.storage(dtype);
    const bool packs = draws.one_in(2);
    SCOPED_TRACE(to_string(choice->config) + " " + to_string(choice->launch) +
                 (packs ? ", packed once" : ""));
    int checked = 0;  // Only a size past the image limit may be refused.
    for (unsigned run = 0; run < setting("MLGO_TEST_CASES", 16); ++run) {
      Trial trial(runtime, draws.sized(storage, setting("MLGO_TEST_SIZE", 160)));
      const auto attempt = [&] { return error_of([&] { trial.run(choice, packs); }); };
      std::string refusal = attempt();
      // The planner does the same where a built kernel allows less than its device.
      while (gemm::GroupTooLarge::is_message(refusal) &&
             (choice = gemm::with_smaller_group(*choice, target))) {
        refusal = attempt();
      }
      if (refusal.find("needs an image of") != std::string::npos) continue;
      ASSERT_EQ(refusal, kNothingThrown);
      ASSERT_TRUE(trial.is_right());
      ++checked;
    }
    EXPECT_GT(checked, 0);
    if (setting("MLGO_TEST_LONG_SUMS", 1) != 0)
      expect_exact_long_sum(runtime, *choice, storage, packs);
  }
}

class Property : public ::testing::TestWithParam<Parameters> {};
class SmallProperty : public Property {};

TEST_P(Property, MatchesTheReference) { expect_the_reference(GetParam(), &Draws::choice); }

TEST_P(SmallProperty, MatchesTheReference) {
  expect_the_reference(GetParam(), &Draws::small_choice);
}

INSTANTIATE_TEST_SUITE_P(Kernels, Property, ::testing::ValuesIn(all_parameters()), name_of);
INSTANTIATE_TEST_SUITE_P(Types, SmallProperty, ::testing::ValuesIn(each_data_type()), name_of);

}  // namespace
}  // namespace mlgo::testing
