// A kernel that spills its registers to memory runs several times slower. AMD's and Intel's
// compilers say so without their GPUs. tools/spills.sh installs them, and runs these tests.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <regex>
#include <string>

#include "base/environment.hpp"
#include "gemm/offered.hpp"
#include "kernels/posed_devices.hpp"
#include "opencl/devices.hpp"
#include "scratch_folder.hpp"
#include "selection/selector.hpp"

namespace mlgo::testing {
namespace {

struct OfflineGpu {
  std::string name;
  Device device;
  std::string command;  ///< Compiles k.cl with $OPTIONS, and leaves its assembly in k.asm.
  std::string spills;   ///< Finds the bytes of private memory there.
};

OfflineGpu amd(const std::string& name) {
  return {name, posed_amd(),
          "clang-19 -x cl -target amdgcn-amd-amdhsa -mcpu=" + name +
              " --rocm-device-lib-path=$MLGO_ROCM_BITCODE -O3 -S $OPTIONS k.cl -o k.asm",
          R"(; ScratchSize: (\d+))"};
}

// It compiles again after a spill, and the last assembly is the one that it keeps.
OfflineGpu intel(const std::string& name) {
  return {name, posed_intel(),
          "IGC_ShaderDumpEnable=1 IGC_DumpToCustomDir=. ocloc compile -q -file k.cl -device " +
              name + " -options \"$OPTIONS\" >/dev/null && cp $(ls -tr OCL*.asm | tail -n 1) k.asm",
          R"(//\.(?:spill|private memory) size (\d+))"};
}

std::size_t spilled_bytes(const OfflineGpu& gpu, const opencl::ProgramSource& program) {
  const ScratchFolder folder;
  folder.write("k.cl", std::string(program.text));
  // Debian's build of Intel's compiler lacks dot(), but finds the instruction for the plain form.
  const std::string options =
      std::regex_replace(program.options, std::regex("-DHAS_KHRONOS_DOT=1"), "");
  const std::string command =
      "cd " + folder.path("") + " && OPTIONS='" + options + "' && " + gpu.command;
  EXPECT_EQ(std::system(command.c_str()), 0);  // NOLINT(cert-env33-c): the command is ours.
  const std::string assembly = folder.read("k.asm");
  const std::regex pattern(gpu.spills);
  std::size_t bytes = 0;
  for (std::sregex_iterator found(assembly.begin(), assembly.end(), pattern), end; found != end;
       ++found)
    bytes += std::stoul((*found)[1]);
  return bytes;
}

class Spills : public ::testing::TestWithParam<std::tuple<OfflineGpu, DataType>> {
 protected:
  void SetUp() override {
    if (environment("MLGO_ROCM_BITCODE").empty()) GTEST_SKIP() << "tools/spills.sh runs this test";
  }

  static void expect_none(const std::vector<Choice>& choices) {
    const auto& [gpu, dtype] = GetParam();
    EXPECT_FALSE(choices.empty());
    for (auto choice = choices.begin(); choice != choices.end(); ++choice) {
      if (std::find(choices.begin(), choice, *choice) != choice) continue;
      EXPECT_EQ(spilled_bytes(gpu, program_of(*choice, {gpu.device, types::types_of(dtype)})), 0U)
          << to_string(choice->config) << ", " << to_string(choice->launch);
    }
  }
};

TEST_P(Spills, NoShippedLeaf) {
  const auto& [gpu, dtype] = GetParam();
  const selection::Selector selector(opencl::identity_of(gpu.device));
  std::vector<Choice> leaves = selector.leaves(dtype, RhsUse::Constant);
  if (!types::types_of(dtype).has_blocks()) {
    for (const Choice& leaf : selector.leaves(dtype, RhsUse::Changing)) leaves.push_back(leaf);
  }
  expect_none(leaves);
}

INSTANTIATE_TEST_SUITE_P(Compilers, Spills,
                         ::testing::Combine(::testing::Values(amd("gfx1030"), amd("gfx1100"),
                                                              intel("tgllp"), intel("dg2")),
                                            ::testing::Values(DataType::F32, DataType::F16,
                                                              DataType::QASYMM8,
                                                              parse_data_type("f32_q4_0"))),
                         [](const auto& each) {
                           return std::get<0>(each.param).name + "_" +
                                  to_string(std::get<1>(each.param));
                         });

}  // namespace
}  // namespace mlgo::testing
