#include <chrono>
#include <filesystem>
#include <future>
#include <thread>

#include "gemm/fixture.hpp"
#include "opencl/programs.hpp"
#include "scratch_folder.hpp"

namespace mlgo::testing {
namespace {

using Builds = Watched;

TEST_F(Builds, CyclingThroughShapesNeedsNoMoreOfThemNorMoreMemory) {
  const Runtime runtime = new_runtime(file_with(kSplitLeaf, kPanelsLeaf));
  const auto cycle = [&] {
    for (std::size_t i = 0; i < 200; ++i) {
      ASSERT_TRUE(multiplies(runtime, {1 + i % 31, 1 + i % 23, 1 + i % 59}));
    }
  };
  cycle();
  const auto held = spy_.references();
  const int kernels = spy_.calls("clCreateKernel");
  cycle();
  EXPECT_EQ(spy_.calls("clBuildProgram"), 4) << "one each for pack, gemv, combine and block";
  EXPECT_EQ(spy_.calls("clCreateKernel"), kernels);
  EXPECT_EQ(spy_.references(), held);
  EXPECT_EQ(held.at("MemObject"), 1);
}

TEST_F(Builds, NoneFollowPrecompiling) {
  const Runtime runtime = new_runtime(file_with(kSplitLeaf, kPanelsLeaf));
  EXPECT_EQ(runtime.precompile(), 4U) << "two leaves, for each use of the RHS";
  const int builds = spy_.calls("clBuildProgram");
  for (const Problem& problem : {kSmall, Problem{40, 3, 200}, Problem{2, 2, 0}}) {
    for (const bool packs : {false, true}) {
      Trial trial(runtime, {problem});
      trial.run({}, packs);
      EXPECT_TRUE(trial.is_right());
    }
  }
  EXPECT_EQ(spy_.calls("clBuildProgram"), builds);
}

TEST_F(Builds, NeedNotBeWaitedFor) {
  using std::chrono::steady_clock;
  options_.wait_for_builds = false;
  const Runtime runtime = new_runtime(file_with(kSplitLeaf));
  std::promise<void> permit;
  spy_.before_build = [permitted = permit.get_future().share(),
                       caller = std::this_thread::get_id()] {
    ASSERT_NE(std::this_thread::get_id(), caller);
    permitted.wait();
  };
  // The builder launches kernels too, on buffers of its own.
  const auto last_kernel = [&] {
    const Trial trial(runtime, {kSmall});
    spy_.take_launches();
    runtime.gemm(runtime.queue(), kSmall, trial.operands);
    EXPECT_TRUE(trial.is_right());
    std::string last;
    for (const Enqueued& launch : spy_.take_launches()) {
      const auto& buffers = launch.buffers;
      if (std::count(buffers.begin(), buffers.end(), trial.operands.c.memory) != 0) {
        last = launch.kernel;
      }
    }
    return last;
  };
  EXPECT_EQ(last_kernel(), "block");
  EXPECT_EQ(last_kernel(), "block");

  permit.set_value();
  const auto deadline = steady_clock::now() + std::chrono::minutes(5);
  while (last_kernel() != "combine" && steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  EXPECT_EQ(last_kernel(), "combine");
}

class DiskCache : public Watched {
 protected:
  DiskCache() { options_.cache_dir = folder_.path("cache"); }

  /// How many programs a new runtime compiles from source on its way to a right result.
  int compilations() {
    const int before = spy_.calls("clCreateProgramWithSource");
    EXPECT_TRUE(multiplies(new_runtime(file_with(kPlainLeaf)), kSmall));
    return spy_.calls("clCreateProgramWithSource") - before;
  }

  ScratchFolder folder_;
};

TEST_F(DiskCache, ServesTheNextRuntimeUnlessTruncated) {
  EXPECT_EQ(compilations(), 1);
  EXPECT_EQ(compilations(), 0);
  const std::filesystem::directory_entry file =
      *std::filesystem::directory_iterator(*options_.cache_dir);
  std::filesystem::resize_file(file, file.file_size() - 100);
  EXPECT_EQ(compilations(), 1);
  EXPECT_EQ(compilations(), 0);
  EXPECT_THAT(said_, IsEmpty());
}

TEST_F(DiskCache, IsPassedOverByAnotherDriver) {
  EXPECT_EQ(compilations(), 1);
  spy_.fail("clCreateProgramWithBinary", CL_INVALID_BINARY);
  EXPECT_EQ(compilations(), 1);
  spy_.pretend(CL_DRIVER_VERSION, 'x');
  EXPECT_EQ(compilations(), 1);
}

TEST_F(DiskCache, TellsSourcesAndOptionsApart) {
  // A new process would have the same cache, and a new `Programs`.
  const auto compiles = [&](std::string_view text, const std::string& options) {
    const int before = spy_.calls("clCreateProgramWithSource");
    opencl::Programs(cl::Context(shared_.context(), true), shared_.device(),
                     opencl::BinaryCache(*options_.cache_dir), options_.log)
        .kernel({"set", text, options}, opencl::Wait::Yes);
    return spy_.calls("clCreateProgramWithSource") > before;
  };
  constexpr std::string_view kText = "kernel void set(global int* out) { *out = +VALUE; }";
  EXPECT_TRUE(compiles(kText, "-DVALUE=1"));
  EXPECT_TRUE(compiles(kText, "-DVALUE=2"));
  EXPECT_TRUE(compiles("kernel void set(global int* out) { *out = -VALUE; }", "-DVALUE=1"));
  EXPECT_FALSE(compiles(kText, "-DVALUE=1"));
}

TEST_F(DiskCache, WarnsOnceIfItCannotBeWritten) {
  // Unlike permissions, this also stops root.
  options_.cache_dir = folder_.write("file", "") + "/cache";
  EXPECT_EQ(compilations(), 1);
  EXPECT_THAT(said_, ElementsAre(AllOf(HasSubstr("not being kept"), HasSubstr("MLGO_CACHE_DIR"))));
}

}  // namespace
}  // namespace mlgo::testing
