#include <functional>

#include "gemm/fixture.hpp"

namespace mlgo::testing {
namespace {

// The fixture checks after each test that nothing has leaked.
class Failures : public Watched {
 protected:
  using Action = std::function<void()>;

  /// Fails each call of each function in turn, until `action` gets through with none left to fail.
  void fail_each(
      const std::vector<std::string>& functions, cl_int status, const Action& action,
      const Action& before = [] {}, const Action& after = [] {}) {
    for (const std::string& function : functions) {
      int spared = 0;
      for (;; ++spared) {
        before();
        spy_.fail(function, status, spared);
        const std::string message = error_of(action);
        if (spy_.call_off()) {
          EXPECT_EQ(message, kNothingThrown);
          break;
        }
        EXPECT_THAT(message, AllOf(HasSubstr(function), HasSubstr(opencl::describe_status(status))))
            << "call " << spared;
        after();
      }
      EXPECT_GT(spared, 0) << function << " is never called";
    }
  }
};

TEST_F(Failures, WhileARuntimeIsMade) {
  fail_each({"clGetPlatformIDs", "clCreateContext", "clCreateCommandQueue"}, CL_OUT_OF_HOST_MEMORY,
            [&] { const Runtime runtime(options_); });
  fail_each({"clGetDeviceInfo"}, CL_OUT_OF_RESOURCES, [&] { new_runtime(); });
}

TEST_F(Failures, WithNoPlatformSayWhatToInstall) {
  spy_.fail("clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR);
  try {
    const Runtime runtime(options_);
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::NoDevice);
    EXPECT_THAT(error.what(), HasSubstr("apt install pocl-opencl-icd"));
  }
}

TEST_F(Failures, OfMemoryInABuildAreNotHeldAgainstTheLeaf) {
  std::optional<Runtime> runtime;
  fail_each(
      {"clCreateProgramWithSource", "clBuildProgram"}, CL_OUT_OF_HOST_MEMORY,
      [&] { runtime->plan(kSmall); }, [&] { runtime = new_runtime(file_with(kPanelsLeaf)); },
      [&] {
        EXPECT_EQ(runtime->plan(kSmall).explanation().choice, choice_of(kPanelsLeaf));
        EXPECT_TRUE(multiplies(*runtime, kSmall));
      });
  EXPECT_THAT(said_, IsEmpty());
}

TEST_F(Failures, OfMemoryKeepTheirTypeWhenForcingAndPrecompiling) {
  const Runtime runtime = new_runtime(file_with(kPlainLeaf));
  spy_.fail("clCreateProgramWithSource", CL_OUT_OF_HOST_MEMORY);
  EXPECT_THROW(runtime.plan(kSmall, choice_of(kPlainLeaf)), opencl::OutOfMemory);
  spy_.fail("clCreateBuffer", CL_INVALID_BUFFER_SIZE);
  EXPECT_THROW(runtime.precompile(), opencl::OutOfMemory);
  EXPECT_THAT(said_, IsEmpty());
}

TEST_F(Failures, WhilePackingPlanningAndRunning) {
  const Runtime runtime = new_runtime(file_with(kSplitLeaf));
  for (const cl_command_queue_properties order : {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    // A new queue has no scratch memory yet, so each attempt allocates.
    cl::CommandQueue queue;
    std::optional<Trial> trial;
    const Action prepare = [&] {
      if (queue() != nullptr) queue.finish();
      queue = new_queue(order);
      trial.emplace(runtime, Case{kSmall});
    };
    const Action multiply = [&] {
      cl::Event done[3];
      runtime.plan(kSmall).run(queue(), trial->operands, {nullptr, 0, &done[0]()});
      const PackedRhs weights = runtime.pack(queue(), kSmall, trial->operands.b);
      Operands operands = trial->operands;
      operands.packed_b = &weights;
      runtime.plan(kSmall, weights).run(queue(), operands, {&done[0](), 1, &done[1]()});
      runtime.gemm(queue(), Problem{}, {}, {&done[1](), 1, &done[2]()});
    };
    const Action recover = [&] {
      queue.finish();
      multiply();
      queue.finish();
      EXPECT_TRUE(trial->is_right());
    };
    fail_each({"clCreateBuffer"}, CL_MEM_OBJECT_ALLOCATION_FAILURE, multiply, prepare, recover);
    fail_each({"clCreateKernel", "clGetKernelWorkGroupInfo"}, CL_OUT_OF_HOST_MEMORY, multiply,
              prepare, recover);
    fail_each({"clEnqueueNDRangeKernel", "clEnqueueMarkerWithWaitList", "clSetKernelArg", "clFlush",
               "clGetMemObjectInfo", "clGetCommandQueueInfo"},
              CL_OUT_OF_RESOURCES, multiply, prepare, recover);
    queue.finish();
  }
  EXPECT_THAT(said_, IsEmpty());
}

TEST_F(Failures, LeaveAPlanUsable) {
  const Runtime runtime = new_runtime();
  const Plan plan = runtime.plan(kSmall, choice_of(kSplitLeaf));
  std::optional<Trial> trial;
  // Arguments differ from one attempt to the next, so a stale one would show.
  Case tried{kSmall};
  const Action run = [&] { plan.run(runtime.queue(), trial->operands); };
  fail_each(
      {"clSetKernelArg", "clEnqueueNDRangeKernel"}, CL_OUT_OF_RESOURCES, run,
      [&] {
        tried.alpha += 1;
        tried.has_bias = !tried.has_bias;
        ++tried.offsets[1];
        trial.emplace(runtime, tried);
      },
      [&] {
        run();
        EXPECT_TRUE(trial->is_right());
      });
  EXPECT_TRUE(trial->is_right());
}

TEST_F(Failures, WhileMakingAnImage) {
  if (shared_.device().max_image_width == 0) GTEST_SKIP() << "the device has no images";
  const Runtime runtime = new_runtime(file_with("gemm-config-reshaped-only-rhs, [1,4,1,1,1,0,1]"));
  Trial trial(runtime, {kSmall});
  for (const bool packs : {false, true}) {
    fail_each({"clCreateImage"}, CL_MEM_OBJECT_ALLOCATION_FAILURE, [&] { trial.run({}, packs); });
    EXPECT_TRUE(trial.is_right());
  }
}

}  // namespace
}  // namespace mlgo::testing
