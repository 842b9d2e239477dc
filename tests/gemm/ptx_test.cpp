#include <map>
#include <utility>

#include "gemm/choice_traits.hpp"
#include "gemm/draws.hpp"
#include "gemm/fixture.hpp"
#include "gemm/offered.hpp"
#include "gemm/plan/planner.hpp"
#include "kernels/hidden_ptx.hpp"
#include "kernels/posed_devices.hpp"

namespace mlgo::testing {
namespace {

using ::testing::Key;

const std::string kWgmmaLeaf = "gemm-config-native, [2,32,64], kernel=wgmma, lws=4x64, stages=4";

class InlinePtx : public Watched {
 protected:
  /// The shared device, passed off as a Hopper GPU.
  Device hopper() const {
    Device device = shared_.device();
    device.compute_capability = 90;
    device.max_work_group_size = 1024;
    device.local_memory_bytes = 48 << 10;
    device.ptx_local_memory_bytes = 225 << 10;
    return device;
  }

  std::unique_ptr<gemm::Planner> planner_with(const std::string& file) const {
    auto planner = std::make_unique<gemm::Planner>(
        std::make_shared<gemm::Engine>(cl::Context(shared_.context(), true), hopper(), options_));
    planner->selector().use(Heuristics::parse(file), "test.mlgo");
    return planner;
  }
};

using LastSteps = std::map<Kernel, std::pair<Choice, DataType>>;

// Each choice that the tuner may ship steps down through kernels that Hopper takes, to a portable
// one. For each kernel, this keeps the one of those that is quickest to build.
void step_down_from_all(LastSteps& smallest) {
  const Device posed = posed_hopper();
  for (const DataType dtype : types::data_types()) {
    const kernels::Target target{posed, types::types_of(dtype)};
    for (const Kernel kernel : kernels::all_kernels()) {
      for (Choice choice : offered_by(kernel, target)) {
        if (!kernels::uses_ptx(choice.launch)) continue;
        while (kernels::uses_ptx(choice.launch)) {
          EXPECT_FALSE(gemm::traits_of(choice, dtype, posed).portable);
          choice = kernels::fallback_of(choice, target.types);
          ASSERT_EQ(kernels::why_unsupported(choice, target), std::nullopt)
              << to_string(dtype) << ", " << to_string(choice.config) << ", "
              << to_string(choice.launch);
        }
        EXPECT_TRUE(gemm::traits_of(choice, dtype, posed).portable);
        if (!kernels::description_of(kernel).facts.uses_tensor_cores) continue;
        auto& kept = smallest.try_emplace(kernel, choice, dtype).first->second;
        if (products_of(choice) < products_of(kept.first)) kept = {choice, dtype};
      }
    }
  }
}

TEST(PtxFallbacks, EachStepDownIsSupported) {
  LastSteps smallest;
  step_down_from_all(smallest);
  EXPECT_THAT(smallest,
              ElementsAre(Key(Kernel::Mma), Key(Kernel::Wgmma), Key(Kernel::DequantMma),
                          Key(Kernel::DequantWgmma), Key(Kernel::Tma), Key(Kernel::Bf16x6)));
}

TEST(PtxFallbacks, TheLastStepIsRight) {
  LastSteps smallest;
  step_down_from_all(smallest);
  for (auto& [kernel, kept] : smallest) {
    auto& [choice, dtype] = kept;
    // The test's device may allow smaller groups.
    choice.launch.lws = {};
    Trial trial(shared_runtime(), {{9, 11, 64, 1, dtype}});
    trial.run(choice);
    EXPECT_TRUE(trial.is_right()) << "from " << to_string(kernel);
  }
}

TEST_F(InlinePtx, TurnedOffLeadsToPlainOpenClWithReasons) {
  options_.inline_ptx = false;
  const Explanation explanation = planner_with(file_with(kWgmmaLeaf, "", "f16"))
                                      ->explain({512, 512, 512}, DataType::F16, RhsUse::Changing);
  EXPECT_EQ(explanation.choice.launch.kernel, Kernel::Tiled);
  for (const char* kernel : {"kernel=wgmma", "kernel=mma"}) {
    EXPECT_THAT(explanation.passed_over,
                Contains(AllOf(HasSubstr(kernel), HasSubstr("inline PTX is turned off"))));
  }
}

TEST_F(InlinePtx, AFailedBuildLeadsToThePlainKernel) {
  const ScopedVariable allowed("MLGO_INLINE_PTX", "1");
  const auto planner = planner_with(file_with(kSplitLeaf + ", async=1"));
  spy_.fail("clBuildProgram", CL_BUILD_PROGRAM_FAILURE, 1);  // The first build is pack's.
  const auto executor = planner->plan(gemm::job_of(kSmall, nullptr), opencl::Wait::Yes);
  EXPECT_EQ(executor->explanation.choice, choice_of(kSplitLeaf));
  EXPECT_THAT(said_, ElementsAre(AllOf(HasSubstr("async=1"), HasSubstr("clBuildProgram"))));
  const Trial trial(shared_, {kSmall});
  executor->run(shared_.queue(), trial.operands, {});
  EXPECT_TRUE(trial.is_right());
}

TEST(RevealPtx, UncoversInstructionsAndRaisesTheTarget) {
  const std::string revealed =
      ".target sm_90a, texmode\n    wgmma.fence;\n// kept\n    wgmma.wait;";
  for (const std::string target : {"sm_90", "sm_90a"}) {
    EXPECT_EQ(kernels::reveal_ptx(".target " + target +
                                  ", texmode\n//@@wgmma.fence;\n// kept\n//@@wgmma.wait;"),
              revealed);
  }
}

TEST(RevealPtx, RefusesAnyOtherBinary) {
  for (const char* binary : {"", "\177ELF", ".target sm_80\n//@@wgmma;", ".target sm_90\nret;"}) {
    EXPECT_THAT(error_of([&] { kernels::reveal_ptx(binary); }), HasSubstr("not the PTX"));
  }
}

}  // namespace
}  // namespace mlgo::testing
