// A user of the C++ runtime, version 0.1. Never edit it.

#include <cassert>
#include <mlgo/error.hpp>
#include <mlgo/runtime.hpp>
#include <vector>

namespace {

using Floats = std::vector<float>;

cl_mem upload(const mlgo::Runtime& runtime, Floats values) {
  return clCreateBuffer(runtime.context(), CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float),
                        values.data(), nullptr);
}

Floats download(const mlgo::Runtime& runtime, cl_mem buffer) {
  Floats values(4);
  clEnqueueReadBuffer(runtime.queue(), buffer, CL_TRUE, 0, values.size() * sizeof(float),
                      values.data(), 0, nullptr, nullptr);
  return values;
}

}  // namespace

int main() {
  mlgo::Options options;
  options.mlgo_file = "plain_0_1.mlgo";
  options.cache_dir = "";
  options.wait_for_builds = true;
  options.inline_ptx = false;
  options.log = [](const std::string&) {};
  const mlgo::Runtime owner(options);
  assert(!mlgo::list_devices().empty() && mlgo::find_device().id == owner.device().id);

  mlgo::Runtime runtime(owner.context(), owner.device().id, options);
  runtime.load("plain_0_1.mlgo");
  cl_mem a = upload(runtime, {1, 2, 3, 4, 5, 6});
  cl_mem b = upload(runtime, {1, 0, 0, 1, 1, -1});
  cl_mem bias = upload(runtime, {0, 10, -2});
  cl_mem c = upload(runtime, Floats(4));
  runtime.gemm(runtime.queue(), 2, 2, 3, a, b, c);
  assert(download(runtime, c) == (Floats{4, -1, 10, -1}));

  mlgo::Problem problem{2, 2, 3};
  problem.order = mlgo::Order::RowMajor;
  problem.a = {false, 3, mlgo::kDense};
  problem.activation = mlgo::Activation::Relu;
  const mlgo::PackedRhs weights = runtime.pack(runtime.queue(), problem, b);
  assert(weights.k() == 3 && weights.n() == 2 && weights.dtype() == mlgo::DataType::F32);
  const mlgo::Plan plan = runtime.plan(problem, weights);
  mlgo::Operands operands{a, {}, c, {bias, 1}, 2, -1};
  operands.packed_b = &weights;
  cl_event done = nullptr;
  plan.run(runtime.queue(), operands, {nullptr, 0, &done});
  assert(clWaitForEvents(1, &done) == CL_SUCCESS);
  assert(download(runtime, c) == (Floats{14, 0, 20, 0}));
  assert(plan.explanation().choice ==
         runtime.explain({2, 2, 3}, mlgo::DataType::F32, mlgo::RhsUse::Constant).choice);

  try {
    runtime.gemm(runtime.queue(), mlgo::Problem{3, 2, 3}, {a, b, c});
    return 1;
  } catch (const mlgo::Error& error) {
    assert(error.code() == mlgo::ErrorCode::InvalidArgument);
  }
  clReleaseEvent(done);
  for (cl_mem buffer : {a, b, bias, c}) clReleaseMemObject(buffer);
}
