#include <CL/cl_ext.h>

#include "gemm/fixture.hpp"
#include "gemm/run/binding.hpp"
#include "gemm/run/schedule.hpp"
#include "gemm/sources.hpp"
#include "opencl/devices.hpp"

// Devices that no test machine has: the real driver, under their names and limits.
namespace mlgo::testing {
namespace {

class MockDevices : public Watched {
 protected:
  static Spy::Properties mock(const std::string& name, const std::string& vendor,
                              cl_device_type type, cl_uint units, cl_uint mhz, bool shares_memory) {
    return {{CL_DEVICE_NAME, name},
            {CL_DEVICE_VENDOR, vendor},
            {CL_DEVICE_EXTENSIONS, " "},
            {CL_DEVICE_TYPE, Spy::bytes_of(type)},
            {CL_DEVICE_MAX_COMPUTE_UNITS, Spy::bytes_of(units)},
            {CL_DEVICE_MAX_CLOCK_FREQUENCY, Spy::bytes_of(mhz)},
            {CL_DEVICE_LOCAL_MEM_TYPE, Spy::bytes_of(cl_uint{CL_LOCAL})},
            {CL_DEVICE_HOST_UNIFIED_MEMORY, Spy::bytes_of(cl_bool{shares_memory})}};
  }

  MockDevices() {
    rtx_[CL_DEVICE_EXTENSIONS] = "cl_khr_fp64 cl_nv_device_attribute_query";
    rtx_[CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV] = Spy::bytes_of(cl_uint{8});
    rtx_[CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV] = Spy::bytes_of(cl_uint{6});
  }

  Device picked(std::vector<Spy::Properties> devices, const char* wanted) {
    spy_.pretend_devices(shared_.device().id, std::move(devices));
    return opencl::find_device(wanted, options_.log);
  }

  void be_a_gpu(const std::string& name, const std::string& vendor, const std::string& version) {
    spy_.pretend(CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_GPU});
    spy_.pretend_text(CL_DEVICE_NAME, name);
    spy_.pretend_text(CL_DEVICE_VENDOR, vendor);
    spy_.pretend_text(CL_DEVICE_VERSION, version);
    spy_.pretend_text(CL_DEVICE_EXTENSIONS, "cl_khr_byte_addressable_store");
  }

  /// With `leaf` under the name `ip`, and in a context that no CPU runtime shares.
  Runtime runtime_with(const std::string& ip, const std::string& leaf) const {
    std::string file = file_with(leaf);
    const std::string ours = "0, " + shared_runtime().device().ip;
    Runtime runtime(options_);
    runtime.load(Heuristics::parse(file.replace(file.find(ours), ours.size(), "0, " + ip)), "test");
    return runtime;
  }

  const ScopedVariable no_choice_{"MLGO_DEVICE", ""};
  const ScopedVariable no_pose_{"MLGO_POSE", ""};
  Spy::Properties iris_ = mock("Intel(R) Iris(R) Xe Graphics", "Intel(R) Corporation",
                               CL_DEVICE_TYPE_GPU, 96, 1300, true);
  Spy::Properties rtx_ = mock("NVIDIA GeForce RTX 3060 Laptop GPU", "NVIDIA Corporation",
                              CL_DEVICE_TYPE_GPU, 30, 1425, false);
  Spy::Properties cpu_ = mock("Core i7", "Intel", CL_DEVICE_TYPE_CPU, 8, 2800, true);
};

TEST_F(MockDevices, ALaptopGetsItsDiscreteGpu) {
  const Device device = picked({iris_, rtx_, cpu_}, "");
  EXPECT_EQ(device.ip + " " + device.family + " " + device.kind, "rtx3060laptop sm86 sm80plus");
  EXPECT_THAT(device.former_names, ElementsAre("rtx3060"));
  EXPECT_EQ(device.ptx_local_memory_bytes, 99U << 10);
  EXPECT_EQ(picked({rtx_, iris_}, "gpu").ip, "rtx3060laptop");
  EXPECT_EQ(picked({rtx_, iris_}, "iris").kind, "intel");

  const auto arc = mock("Intel(R) Arc(TM) A380", "Intel", CL_DEVICE_TYPE_GPU, 128, 2000, false);
  EXPECT_EQ(picked({arc, rtx_}, "").family, "sm86") << "Intel counts far smaller units";
  const auto weak = mock("Radeon 520", "AMD", CL_DEVICE_TYPE_GPU, 5, 1030, false);
  EXPECT_EQ(picked({iris_, weak}, "").family, "amd");
  EXPECT_THAT(said_, IsEmpty());
}

TEST_F(MockDevices, OneThatFailsAQueryHidesNoOther) {
  rtx_[CL_DEVICE_GLOBAL_MEM_SIZE] = "";
  EXPECT_EQ(picked({rtx_, iris_}, "").family, "intel");
  EXPECT_THAT(said_, ElementsAre(AllOf(HasSubstr("device 0"), HasSubstr("CL_OUT_OF_RESOURCES"))));
  EXPECT_THAT(error_of([&] { picked({rtx_}, ""); }), HasSubstr("CL_OUT_OF_RESOURCES"));
}

TEST_F(MockDevices, AnAcceleratorIsNoCpu) {
  const auto fpga = mock("FPGA Emulation", "Intel", CL_DEVICE_TYPE_ACCELERATOR, 64, 3000, true);
  EXPECT_EQ(picked({fpga, cpu_}, "").name, "Core i7");
  EXPECT_THAT(error_of([&] { picked({fpga}, "cpu"); }), HasSubstr("(accelerator)"));
  EXPECT_EQ(picked({fpga}, "").family, "accelerator");
}

TEST_F(MockDevices, TheEmbeddedProfileMustHaveWhatOurKernelsUse) {
  iris_[CL_DEVICE_PROFILE] = "EMBEDDED_PROFILE";
  iris_[CL_DEVICE_VERSION] = "OpenCL 1.2";
  EXPECT_EQ(picked({iris_, cpu_}, "").name, "Core i7");
  iris_[CL_DEVICE_EXTENSIONS] = "cles_khr_int64";
  iris_[CL_DEVICE_MAX_PARAMETER_SIZE] = Spy::bytes_of(std::size_t{256});
  EXPECT_EQ(picked({iris_, cpu_}, "").name, "Core i7");
  EXPECT_THAT(said_, ElementsAre(HasSubstr("no 64-bit integers"), HasSubstr("256 bytes")));
  iris_[CL_DEVICE_MAX_PARAMETER_SIZE] = Spy::bytes_of(std::size_t{1024});
  EXPECT_TRUE(picked({iris_, cpu_}, "").is_gpu);
  static_assert(sizeof(kernels::abi::Arguments) + 12 * sizeof(cl_ulong) <= opencl::kArgumentBytes);
}

TEST_F(MockDevices, AnOldNvidiaDriverGetsNoInlinePtx) {
  const Choice choice = choice_of(kSplitLeaf + ", async=1");
  const types::Types types = types::types_of(DataType::F32);
  rtx_[CL_DRIVER_VERSION] = "470.256.02";
  EXPECT_THAT(kernels::why_unsupported(choice, {picked({rtx_}, ""), types}).value_or(""),
              HasSubstr("driver 495 or later"));
  rtx_[CL_DRIVER_VERSION] = "535.104.05";
  EXPECT_EQ(kernels::why_unsupported(choice, {picked({rtx_}, ""), types}), std::nullopt);
}

TEST_F(MockDevices, OtherGpusSplitKOnlyToFillIdleUnits) {
  const Device iris = picked({iris_}, "");
  const Choice choice = choice_of("gemm-config-native, [4,4,8], kernel=tiled, lws=8x8, balance=1");
  const types::Types types = types::types_of(DataType::F32);
  const auto groups = [&](const Shape& shape) {
    const kernels::Tiling tiling = kernels::tiling_of(choice, {iris, types});
    return gemm::schedule_of(choice, tiling, shape, types, iris).groups;
  };
  EXPECT_EQ(groups({32, 97 * 32, 4096}), 97U);
  EXPECT_EQ(groups({32, 12 * 32, 4096}), 96U);
  EXPECT_EQ(groups({32, 32, 1024}), 4U);
  EXPECT_EQ(groups({32, 32, 300}), 1U);
}

TEST_F(MockDevices, AMaliFindsTreesForItsKind) {
  be_a_gpu("Mali-G76 r0p0", "ARM", "OpenCL 2.1 v1.r26p0");
  spy_.pretend(CL_DEVICE_LOCAL_MEM_TYPE, cl_uint{CL_GLOBAL});
  const Runtime runtime = runtime_with("nolocal", kPlainLeaf);
  EXPECT_FALSE(runtime.device().has_local_memory);
  EXPECT_THAT(runtime.plan(kSmall).explanation().origin, HasSubstr("the kind nolocal"));
  EXPECT_TRUE(multiplies(runtime, kSmall));
  EXPECT_THAT(said_, IsEmpty());
}

TEST_F(MockDevices, AnAdrenoKeepsItsOldTreesAndStatesNoGroupSize) {
  be_a_gpu("FD643", "freedreno", "OpenCL 1.2");
  const Runtime runtime = runtime_with("fd643", kPlainLeaf);
  EXPECT_EQ(runtime.device().ip, "adreno643");
  EXPECT_THAT(runtime.plan(kSmall).explanation().origin, HasSubstr("the former name fd643"));
  EXPECT_TRUE(multiplies(runtime, kSmall));
  const Choice tiled = choice_of("gemm-config-native, [4,4,4], kernel=tiled");
  const kernels::Target target{runtime.device(), types::types_of(DataType::F32)};
  EXPECT_THAT(
      gemm::product_source(tiled, kernels::tiling_of(tiled, target), target, {}, {}).options,
      HasSubstr("-DSTATES_GROUP_SIZE=0"));
  EXPECT_THAT(said_, IsEmpty());
}

TEST_F(MockDevices, EveryKernelFitsItselfToWhatTheBuiltOneAllows) {
  spy_.pretend(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{8});
  const std::string open_leaf = kPanelsLeaf.substr(0, kPanelsLeaf.find(", lws"));
  const Runtime runtime = new_runtime(file_with(kSplitLeaf, open_leaf));
  EXPECT_TRUE(multiplies(runtime, kSmall));
  EXPECT_TRUE(multiplies(runtime, {40, 11, 50}));
  const std::vector<Enqueued> launches = spy_.take_launches();
  ASSERT_EQ(launches.size(), 5U);
  for (const Enqueued& launch : launches) EXPECT_LE(launch.local[0] * launch.local[1], 8U);
  EXPECT_THAT(said_, IsEmpty());
}

TEST_F(MockDevices, EachDimensionOfAGroupHasItsOwnLimit) {
  spy_.pretend(CL_DEVICE_MAX_WORK_ITEM_SIZES, std::array<std::size_t, 3>{8, 2, 1});
  const Runtime runtime =
      new_runtime(file_with("gemm-config-reshaped-only-rhs, [2,4,4,2,1,0,0], lws=16x2"));
  EXPECT_TRUE(multiplies(runtime, kSmall));
  const std::vector<Enqueued> launches = spy_.take_launches();
  ASSERT_EQ(launches.size(), 2U);
  EXPECT_THAT(launches[0].local, ElementsAre(8, 1));
  EXPECT_THAT(launches[1].local, ElementsAre(8, 2));
  EXPECT_THAT(said_, ElementsAre(HasSubstr("16 work-items along one dimension")));
}

TEST_F(MockDevices, LentHostMemoryNeedNotBeAligned) {
  alignas(16) float memory[9] = {};
  for (const std::size_t first : {0, 1}) {
    const cl::Buffer lent(cl::Context(shared_.context(), true), CL_MEM_USE_HOST_PTR,
                          8 * sizeof(float), memory + first);
    EXPECT_EQ(gemm::bind("A", lent(), 8, sizeof(float)).starts_a_quad, first == 0);
  }
}

TEST_F(MockDevices, ALeafShrinksToFourKilobytesOfLocalMemory) {
  spy_.pretend(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong{4096});
  const Runtime runtime =
      new_runtime(file_with("gemm-config-native, [4,4,8], kernel=tiled, lws=8x8"));
  const Explanation explanation = runtime.explain({9, 11, 50});
  EXPECT_EQ(to_string(explanation.choice.launch), "kernel=tiled, lws=4x8");
  EXPECT_THAT(explanation.passed_over, Contains(HasSubstr("the limit is 4096")));
}

}  // namespace
}  // namespace mlgo::testing
