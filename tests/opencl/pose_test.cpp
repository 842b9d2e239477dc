#include "opencl/pose.hpp"

#include <gmock/gmock.h>

#include "error_of.hpp"
#include "kernels/posed_devices.hpp"

namespace mlgo::opencl {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::posed_cpu;
using testing::posed_hopper;

TEST(Pose, MakesHopperAnAmpere) {
  const Device device = posed(posed_hopper(), " IP = RTX3060, family=sm86, ");
  EXPECT_EQ(device.ip + " " + device.family + " " + device.kind, "rtx3060 sm86 sm80plus");
  EXPECT_EQ(device.compute_capability, 86U);
  EXPECT_EQ(device.ptx_local_memory_bytes, 99U << 10);
  EXPECT_EQ(device.pose, "family=sm86,ip=rtx3060");
  EXPECT_LT(posed(posed_hopper(), "ip=g76").compute_capability, 80U);
}

TEST(Pose, NeverWidensALimit) {
  const Device device = posed(posed_hopper(), "family=sm120,local=64K,group=4096");
  EXPECT_EQ(device.compute_capability, 90U);
  EXPECT_EQ(device.local_memory_bytes, 48U << 10);
  EXPECT_EQ(device.ptx_local_memory_bytes, 64U << 10);
  EXPECT_EQ(device.max_work_group_size, 1024U);
  EXPECT_EQ(posed(posed_cpu(), "family=sm86").compute_capability, 0U);
}

TEST(Pose, MakesACpuASmallGpu) {
  Device cpu = posed_cpu();
  cpu.extensions = {"cl_khr_fp16", "cl_intel_subgroups", "cl_khr_subgroup_shuffle", "cl_khr_fp64"};
  cpu.max_image_width = 4096;
  EXPECT_EQ(posed(cpu, "").pose, "");
  const Device device = posed(cpu, "ip=acme,local=4 KiB,group=32,without=subgroup+fp16+images");
  EXPECT_TRUE(device.is_gpu);
  EXPECT_EQ(device.kind, "nolocal");
  EXPECT_EQ(device.local_memory_bytes, 4096U);
  EXPECT_EQ(device.max_work_group_size, 32U);
  EXPECT_EQ(device.max_image_width, 0U);
  EXPECT_THAT(device.extensions, ElementsAre("cl_khr_fp64"));
}

TEST(Pose, AFaultIsNamed) {
  for (const auto& [pose, seen] : {std::pair("ampere", "'ampere'"),
                                   {"ip=", "'ip='"},
                                   {"memory=4K", "'memory'"},
                                   {"local=4M", "'4m'"},
                                   {"group=0", "'0'"},
                                   {"group=-1", "'-1'"},
                                   {"ip=a b", "'a b'"},
                                   {"ip=a,ip=b", "'ip=b'"}}) {
    EXPECT_THAT(testing::error_of([&, text = pose] { posed(posed_cpu(), text); }),
                AllOf(HasSubstr("MLGO_POSE"), HasSubstr(seen)));
  }
}

}  // namespace
}  // namespace mlgo::opencl
