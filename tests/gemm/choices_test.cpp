#include <clocale>
#include <locale>

#include "gemm/fixture.hpp"
#include "gemm/plan/planner.hpp"
#include "scratch_folder.hpp"

namespace mlgo::testing {
namespace {

using Choices = Watched;

TEST_F(Choices, EditingOneLeafChangesTheLaunchedKernel) {
  const ScratchFolder folder;
  options_.mlgo_file = folder.write("my.mlgo", file_with(kSplitLeaf, kPanelsLeaf));
  Runtime runtime = new_runtime();
  const Problem tall{17, 11, 50};
  const Plan earlier = runtime.plan(kSmall);
  ASSERT_TRUE(multiplies(runtime, kSmall));
  EXPECT_THAT(launched_kernels(), ElementsAre("pack", "gemv", "combine"));
  ASSERT_TRUE(multiplies(runtime, tall));
  const Enqueued other_leaf = spy_.take_launches().back();

  const std::string edited = "gemm-config-reshaped-only-rhs, [3,4,4,2,1,0,0], lws=2x3";
  runtime.load(folder.write("my.mlgo", file_with(edited, kPanelsLeaf)));
  ASSERT_TRUE(multiplies(runtime, kSmall));
  const Enqueued launch = spy_.take_launches().back();
  EXPECT_EQ(launch.kernel, "block");
  EXPECT_THAT(launch.options, HasSubstr("-DM0=3 -DN0=4 -DK0=4"));
  EXPECT_THAT(launch.local, ElementsAre(2, 3));
  ASSERT_TRUE(multiplies(runtime, tall));
  EXPECT_EQ(spy_.take_launches().back().options, other_leaf.options);

  const Trial trial(runtime, {kSmall});
  earlier.run(runtime.queue(), trial.operands);
  EXPECT_TRUE(trial.is_right());
  EXPECT_THAT(launched_kernels(), Contains("gemv"));
  EXPECT_THAT(said_, IsEmpty());
}

TEST_F(Choices, AFileThatCannotBeUsedIsAnErrorAndTheTreesStay) {
  const ScratchFolder folder;
  Runtime runtime = new_runtime(file_with(kPlainLeaf));
  const auto loading = [&](const std::string& path) {
    return error_of([&] { runtime.load(path); });
  };
  EXPECT_THAT(loading(folder.path("no.mlgo")), AllOf(HasSubstr("no.mlgo"), HasSubstr("No such")));
  EXPECT_THAT(loading(folder.path("")), AllOf(HasSubstr(folder.path("")), HasSubstr("folder")));
  EXPECT_THAT(loading(folder.write("bad.mlgo", "<header>\nwhat")), HasSubstr("bad.mlgo (Ln: 2"));
  EXPECT_EQ(runtime.explain({9, 11, 50}).choice, choice_of(kPlainLeaf));

  const ScopedVariable file("MLGO_FILE", folder.path("no.mlgo"));
  EXPECT_THAT(error_of([&] { new_runtime(); }), HasSubstr("no.mlgo"));
}

TEST_F(Choices, AFileForOtherDevicesWarnsWithItsIps) {
  std::string file = file_with(kPlainLeaf);
  const std::string ours = "0, " + shared_.device().ip;
  const Runtime runtime = new_runtime(file.replace(file.find(ours), ours.size(), "0, g999"));
  EXPECT_THAT(said_, ElementsAre(AllOf(HasSubstr("warning"), HasSubstr("it has trees for g999"))));
  EXPECT_TRUE(multiplies(runtime, kSmall));
}

class Fallbacks : public Watched {
 protected:
  void expect_fallback(const std::string& leaf, const std::string& reason) {
    const Runtime runtime = new_runtime(file_with(leaf));
    const Explanation explanation = runtime.plan(kSmall).explanation();
    EXPECT_NE(explanation.choice, choice_of(leaf));
    EXPECT_THAT(explanation.passed_over, Contains(HasSubstr(reason)));
    EXPECT_TRUE(multiplies(runtime, kSmall));
    EXPECT_THAT(said_, Contains(AllOf(HasSubstr("falling back"), HasSubstr(reason))));
    EXPECT_THAT(error_of([&] { runtime.plan(kSmall, choice_of(leaf)); }), HasSubstr(reason));
  }

  const std::string image_leaf_ = "gemm-config-reshaped-only-rhs, [2,4,4,2,1,0,1]";
};

TEST_F(Fallbacks, FromALeafThatDoesNotBuild) {
  spy_.fail("clBuildProgram", CL_BUILD_PROGRAM_FAILURE);
  expect_fallback(kPlainLeaf, "clBuildProgram for the kernel 'block' failed");
}

TEST_F(Fallbacks, FromTheDevicesWorkGroupLimit) {
  spy_.pretend(CL_DEVICE_MAX_WORK_GROUP_SIZE, std::size_t{64});
  expect_fallback("gemm-config-native, [2,4,4], lws=16x8",
                  "128 work-items in a group here, and the limit is 64");
}

TEST_F(Fallbacks, FromTheBuiltKernelsWorkGroupLimit) {
  spy_.pretend(CL_DEVICE_MAX_WORK_GROUP_SIZE, std::size_t{1024});
  spy_.pretend(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{64});
  expect_fallback("gemm-config-native, [2,4,4], lws=16x8", "allows 64 work-items");
}

TEST_F(Fallbacks, FromTooLittleLocalMemory) {
  spy_.pretend(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong{16384});
  expect_fallback("gemm-config-native, [8,8,32], kernel=tiled, lws=8x8", "bytes of local memory");
}

TEST_F(Fallbacks, FromAnImageThatIsTooLarge) {
  spy_.pretend(CL_DEVICE_IMAGE2D_MAX_WIDTH, std::size_t{16});
  expect_fallback(image_leaf_, "needs an image of 104x2");
}

TEST_F(Fallbacks, FromAnImageWhereThereAreNone) {
  spy_.pretend(CL_DEVICE_IMAGE_SUPPORT, cl_bool{CL_FALSE});
  expect_fallback(image_leaf_, "the device has none");
}

TEST_F(Choices, EachNewQueryIsLoggedOnce) {
  const ScopedVariable log("MLGO_LOG", "1");
  const Runtime runtime = new_runtime(file_with(kPlainLeaf));
  for (int call = 0; call < 3; ++call) ASSERT_TRUE(multiplies(runtime, kSmall));
  EXPECT_THAT(said_, ElementsAre(AllOf(HasSubstr("M=9"), HasSubstr("Native:{m0: 2, n0: 4, k0: 4"),
                                       HasSubstr("lws=4x2"), HasSubstr("origin: test.mlgo"))));
}

TEST_F(Choices, ShapesAreRecordedWithTheirCounts) {
  const ScratchFolder folder;
  const ScopedVariable record("MLGO_RECORD", folder.path("seen.csv"));
  for (int run = 0; run < 2; ++run) {
    const Runtime runtime = new_runtime(file_with(kPlainLeaf));
    for (const Problem& problem : {kSmall, kSmall, Problem{1, 2, 3, 4}}) {
      ASSERT_TRUE(multiplies(runtime, problem));
    }
    runtime.plan({7, 7, 7});  // Never run.
  }
  EXPECT_EQ(folder.read("seen.csv"),
            "m,n,k,b,count,dtype,rhs,transpose,mlgo_options,mlgo_record\n"
            "9,11,50,1,4,f32,changing,NN,,2\n1,2,3,4,2,f32,changing,NN,,2\n");
}

TEST_F(Choices, DecimalCommasChangeNothing) {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  std::string file = file_with(kSplitLeaf, kPanelsLeaf);
  file.replace(file.find("num, 16"), 7, "num, 0.95e1");
  const auto outcome = [&] {
    const Runtime runtime = new_runtime(file);
    Trial trial(runtime, {kSmall, 0.75F});
    trial.run();
    std::string text = to_string(runtime.explain({9, 1100, 5000}));
    for (const Enqueued& launch : spy_.take_launches()) text += launch.options;
    return std::pair(text, trial.result());
  };
  const auto usual = outcome();
  const std::locale before = std::locale::global({std::locale::classic(), new Commas});
  std::setlocale(LC_ALL, "de_DE.UTF-8");  // The C library's too, where it is installed.
  EXPECT_NO_THROW(EXPECT_EQ(outcome(), usual));
  std::locale::global(before);
  EXPECT_THAT(usual.first, HasSubstr("kernel=gemv"));
}

TEST_F(Choices, EveryDefaultLeafFitsASmallGpu) {
  Device small;
  small.id = shared_.device().id;
  small.is_gpu = true;
  small.ip = small.family = "unknown";
  small.max_work_group_size = 64;
  small.local_memory_bytes = 16 << 10;
  const gemm::Planner planner(
      std::make_shared<gemm::Engine>(cl::Context(shared_.context(), true), small, options_));
  for (const DataType dtype : {DataType::F32, DataType::F16, DataType::QASYMM8}) {
    for (const RhsUse rhs : {RhsUse::Constant, RhsUse::Changing}) {
      EXPECT_FALSE(planner.choices(types::types_of(dtype), rhs).empty());
    }
  }
  EXPECT_THAT(said_, IsEmpty()) << "each leaf that cannot run is a warning";
}

// CTest has PoCL stand in for a device with small work-groups.
TEST_F(Choices, TheShippedTreesNeedNoFile) {
  const Runtime runtime = new_runtime();
  for (const Problem& problem : {kSmall, Problem{1, 300, 70}}) {
    EXPECT_TRUE(multiplies(runtime, problem));
  }
}

}  // namespace
}  // namespace mlgo::testing
