// No test machine has tensor cores, and few run every pair of a kernel and a type. So Clang
// compiles each pair. NVIDIA's target checks the operands of inline PTX too.

#include <gtest/gtest.h>

#include <cstdio>
#include <regex>
#include <string>

#include "gemm/offered.hpp"
#include "kernels/posed_devices.hpp"

namespace mlgo::testing {
namespace {

bool clang_accepts(const opencl::ProgramSource& program) {
  // Without cl_khr_fp16, Clang 14 lacks even vload_half. Its SPIR target has every extension.
  const bool has_ptx = program.options.find("-DUSES_PTX=1") != std::string::npos;
  // It declares Intel's sub-group functions only in a header that is slow to read.
  const bool has_sub_groups = program.options.find("-DSUB_GROUP") != std::string::npos;
  const std::string command =
      std::string("clang -x cl -fsyntax-only -Werror -target ") +
      (has_ptx ? "nvptx64-nvidia-nvcl -Xclang -cl-ext=+cl_khr_fp16 " : "spir64 ") +
      (has_sub_groups ? "-cl-no-stdinc -include opencl-c.h " : "") +
      std::regex_replace(program.options, std::regex("-cl-nv-\\S*"), "") + " -";
  FILE* clang = popen(command.c_str(), "w");  // NOLINT(cert-env33-c): the command is ours.
  std::fwrite(program.text.data(), 1, program.text.size(), clang);
  return pclose(clang) == 0;
}

class Compiles : public ::testing::TestWithParam<Kernel> {};

TEST_P(Compiles, ForEveryType) {
  std::size_t compiled = 0;
  for (const DataType dtype : types::data_types()) {
    for (const Device& device : {posed_hopper(), posed_cpu(), posed_intel()}) {
      const kernels::Target target{device, types::types_of(dtype)};
      const std::vector<Choice> choices = offered_by(GetParam(), target);
      if (choices.empty()) continue;
      const Choice& choice = choices[compiled++ % choices.size()];
      EXPECT_TRUE(clang_accepts(program_of(choice, target)))
          << types::name_of(dtype) << ", " << to_string(choice.config) << ", "
          << to_string(choice.launch);
      break;
    }
  }
  EXPECT_GT(compiled, 0U);
}

INSTANTIATE_TEST_SUITE_P(Clang, Compiles, ::testing::ValuesIn(kernels::all_kernels()),
                         [](const auto& each) { return to_string(each.param); });

}  // namespace
}  // namespace mlgo::testing
