#include "opencl/ptx_check.hpp"

#include <gtest/gtest.h>

namespace mlgo::opencl {
namespace {

const std::string kSound = ".entry one() { add.s64 %rd12, %rd1, 4; ld.u32 %r1, [%rd12+8]; }\n";

TEST(UnsetAddress, IsNotFoundInSoundCodeNorInOtherBinaries) {
  EXPECT_EQ(unset_address(kSound + kSound), std::nullopt);
  for (const char* other : {"", "\177ELF", "%rd"}) EXPECT_EQ(unset_address(other), std::nullopt);
}

TEST(UnsetAddress, IsFoundThoughAnotherKernelOrALongerNameIsSet) {
  const std::string faulty = ".entry two() { mov.u64 %rd120, 0; cp.async [%r1], [%rd12], 16; }\n";
  EXPECT_EQ(unset_address(kSound + faulty), "%rd12");
  EXPECT_EQ(unset_address(faulty + kSound), "%rd12");
}

}  // namespace
}  // namespace mlgo::opencl
