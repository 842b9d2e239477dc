#include <deque>

#include "gemm/fixture.hpp"
#include "gemm/plan/probes.hpp"
#include "scratch_folder.hpp"

// A driver that builds a kernel, and then gets it wrong or will not launch it.
namespace mlgo::testing {
namespace {

class FirstUse : public Watched {
 protected:
  FirstUse() { no_probes_.reset(); }

  /// Puts `statement` first in the body of a kernel. It must be cheap to build.
  void miscompile(const std::string& kernel, const std::string& statement) {
    spy_.before_compiling = [=](std::string& text) {
      const std::size_t name = text.find("void " + kernel + "(");
      if (name != std::string::npos) text.insert(text.find('{', name) + 1, statement);
    };
  }

  void refuse_to_launch(const std::string& kernel) {
    spy_.before_launch = [=](const Enqueued& launch) {
      return launch.kernel == kernel ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    };
  }

  /// So that a fallback builds no shipped leaf.
  static std::string with_plain_default(const std::string& leaf) {
    std::string file = file_with(leaf);
    file.insert(file.find("</heuristics-table>"),
                "1, default, 1, f32, best-performance, static, gemm-config-native, [m,n,k,n]\n");
    return file + "<heuristic, 1>\nl, 0, " + kPlainLeaf + "\n</heuristic>\n";
  }
};

TEST_F(FirstUse, AKernelThatMissesOneElementFallsBack) {
  miscompile("combine", "if (get_global_id(1) == 7 && get_global_id(0) == 1) return;");
  const Runtime runtime = new_runtime(with_plain_default(kSplitLeaf));
  EXPECT_TRUE(multiplies(runtime, kSmall));
  EXPECT_EQ(launched_kernels().back(), "block");
  EXPECT_THAT(said_,
              ElementsAre(AllOf(HasSubstr("kernel=gemv"), HasSubstr("wrong result at row"))));
}

TEST_F(FirstUse, BothWaysToWriteCAreProbed) {
  const Runtime runtime = new_runtime(file_with(kSplitLeaf));
  runtime.plan(kSmall);
  // Aligned and odd, whole and then split.
  EXPECT_THAT(launched_kernels(), ElementsAre("pack", "gemv", "pack", "gemv", "pack", "gemv",
                                              "combine", "pack", "gemv", "combine"));
  EXPECT_EQ(spy_.calls("clBuildProgram"), 3) << "the probes need no program of their own";
  runtime.plan({3, 5, 70});
  EXPECT_THAT(launched_kernels(), IsEmpty());
}

TEST_F(FirstUse, AKernelThatDoesNotLaunchFallsBack) {
  refuse_to_launch("gemv");
  const Runtime runtime = new_runtime(with_plain_default(kSplitLeaf));
  EXPECT_TRUE(multiplies(runtime, kSmall));
  EXPECT_THAT(said_, ElementsAre(AllOf(HasSubstr("probe failed"), HasSubstr("OUT_OF_RESOURCES"))));
}

TEST_F(FirstUse, PackedWeightsOutliveTheirKernel) {
  const Runtime runtime = new_runtime(file_with(kSplitLeaf));
  const Trial source(runtime, {kSmall});
  const PackedRhs weights = runtime.pack(runtime.queue(), kSmall, source.operands.b);
  refuse_to_launch("gemv");
  EXPECT_TRUE(multiplies(runtime, kSmall, &weights));
  EXPECT_THAT(said_, Contains(HasSubstr("a built-in choice")));
}

TEST_F(FirstUse, APlanThatStopsLaunchingIsReplacedWithinTheCall) {
  const Runtime runtime = new_runtime(with_plain_default(kSplitLeaf));
  ASSERT_TRUE(multiplies(runtime, kSmall));
  refuse_to_launch("gemv");
  EXPECT_TRUE(multiplies(runtime, kSmall));
  EXPECT_THAT(said_, ElementsAre(HasSubstr("CL_OUT_OF_RESOURCES")));
  spy_.take_launches();
  EXPECT_TRUE(multiplies(runtime, kSmall));
  EXPECT_THAT(launched_kernels(), ElementsAre("block"));
}

TEST_F(FirstUse, ACallThatMayHaveWrittenCIsNotRepeated) {
  const Runtime runtime = new_runtime(with_plain_default(kSplitLeaf));
  ASSERT_TRUE(multiplies(runtime, kSmall));
  refuse_to_launch("combine");
  EXPECT_THAT(error_of([&] { (void)multiplies(runtime, kSmall); }), HasSubstr("OUT_OF_RESOURCES"));
  EXPECT_TRUE(multiplies(runtime, kSmall));
}

TEST_F(FirstUse, WithNothingLeftTheErrorGivesEachReason) {
  spy_.before_compiling = [](std::string& text) { text = "#error no compiler"; };
  const Runtime runtime = new_runtime(file_with(kPlainLeaf));
  EXPECT_THAT(error_of([&] { runtime.plan(kSmall); }),
              AllOf(HasSubstr("no kernel can run"), HasSubstr("test.mlgo"), HasSubstr("k0: 1")));
}

TEST_F(FirstUse, TheCacheRemembersAPassForThatDriver) {
  const ScratchFolder folder;
  options_.cache_dir = folder.path("cache");
  const auto launches = [&] {
    new_runtime(file_with(kPlainLeaf)).plan(kSmall);
    return launched_kernels().size();
  };
  EXPECT_EQ(launches(), 2U);
  EXPECT_EQ(launches(), 0U);
  EXPECT_EQ(spy_.calls("clCreateProgramWithSource"), 1);

  // A binary that loads, but has no kernel to give.
  spy_.fail("clCreateKernel", CL_INVALID_PROGRAM_EXECUTABLE);
  launches();
  EXPECT_EQ(spy_.calls("clCreateProgramWithSource"), 2);

  spy_.pretend_text(CL_DEVICE_VERSION, "OpenCL 1.2 v1.r44p1");
  EXPECT_EQ(launches(), 2U);
  EXPECT_EQ(spy_.calls("clCreateProgramWithSource"), 3);
  EXPECT_THAT(said_, IsEmpty());
}

TEST_F(FirstUse, UntriedPtxIsProbedInAContextOfItsOwn) {
  const auto contexts_made = [&](std::uint32_t compute_capability) {
    Device device = shared_.device();
    device.compute_capability = compute_capability;
    const auto engine =
        std::make_shared<gemm::Engine>(cl::Context(shared_.context(), true), device, options_);
    // The plain program stands for the built one. The probe's own, with PTX, does not build.
    spy_.before_compiling = {};
    const detail::Executor built(engine, gemm::job_of(kSmall, nullptr), choice_of(kPlainLeaf),
                                 opencl::Wait::Yes);
    spy_.before_compiling = [](std::string& text) { text = "#error no PTX"; };
    const int before = spy_.calls("clCreateContext");
    const Choice with_ptx = choice_of("gemm-config-native, [4,4,4], kernel=tiled, async=1");
    EXPECT_NE(gemm::Probes(engine).failure(with_ptx, built, opencl::Wait::Yes), std::nullopt);
    return spy_.calls("clCreateContext") - before;
  };
  EXPECT_EQ(contexts_made(86), 1);
  EXPECT_EQ(contexts_made(90), 0);
}

TEST_F(FirstUse, OnLlvmpipeTheProbeIsAsLongAsTheProduct) {
  spy_.pretend_text(CL_DEVICE_NAME, "llvmpipe (LLVM 15.0.6, 256 bits)");
  miscompile("block", "if (args.k > 1000) return;");
  const Runtime runtime = new_runtime();
  EXPECT_NO_THROW(runtime.plan({9, 11, 500}, choice_of(kPlainLeaf)));
  EXPECT_THAT(error_of([&] {
                runtime.plan({9, 11, 1001}, choice_of(kPlainLeaf));
              }),
              HasSubstr("llvmpipe cuts long loops short"));
}

TEST_F(FirstUse, ACacheWithNoFolderSaysSo) {
  std::deque<ScopedVariable> restored;
  for (const char* name : {"HOME", "XDG_CACHE_HOME", "MLGO_CACHE_DIR"}) {
    restored.emplace_back(name, "");
    unsetenv(name);
  }
  options_.cache_dir.reset();
  new_runtime(file_with(kPlainLeaf)).plan(kSmall);
  EXPECT_THAT(said_, ElementsAre(AllOf(HasSubstr("not being kept"), HasSubstr("MLGO_CACHE_DIR"))));
}

using BoundedLaunches = Watched;

TEST_F(BoundedLaunches, GiveTheSameBitsOnEitherKindOfQueue) {
  const Problem problem{61, 67, 500, 2};
  spy_.pretend(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{2});
  const Runtime whole = new_runtime();
  options_.max_launch_mflop = 1;
  const Runtime bounded = new_runtime();
  const std::string& leaf = kSplitLeaf;
  Trial expected(whole, {problem, 1, 0.5F});
  expected.run(choice_of(leaf));
  ASSERT_TRUE(expected.is_right());
  for (const cl_command_queue_properties order : {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    const cl::CommandQueue queue = new_queue(order);
    const Trial trial(bounded, {problem, 1, 0.5F});
    spy_.take_launches();
    cl::Event done;
    bounded.plan(problem, choice_of(leaf)).run(queue(), trial.operands, {nullptr, 0, &done()});
    done.wait();
    EXPECT_EQ(trial.result(), expected.result());
    const std::size_t launches = launched_kernels().size();
    EXPECT_GE(launches, 9U) << "the product has 8.2 MFLOP";
    EXPECT_LE(launches, 16U);
  }
}

TEST_F(BoundedLaunches, ABadSettingIsAnError) {
  const ScopedVariable bound("MLGO_MAX_LAUNCH_MFLOP", "2 s");
  EXPECT_THAT(error_of([&] { new_runtime(); }),
              AllOf(HasSubstr("MLGO_MAX_LAUNCH_MFLOP"), HasSubstr("'2 s'")));
}

}  // namespace
}  // namespace mlgo::testing
