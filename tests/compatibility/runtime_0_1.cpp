// A user of the C++ runtime, version 0.1. Never edit it.

#include <cassert>
#include <mlgo/heuristics.hpp>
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

// Programs fill these by position as well as by name.
void structs() {
  constexpr mlgo::Problem problem{2,
                                  3,
                                  4,
                                  5,
                                  mlgo::DataType::QASYMM8,
                                  mlgo::Order::ColumnMajor,
                                  {true, 6, 7},
                                  {false, 8},
                                  {false, 9},
                                  mlgo::Activation::Clamp,
                                  true};
  static_assert(problem.m == 2 && problem.n == 3 && problem.k == 4 && problem.batch == 5);
  static_assert(problem.dtype == mlgo::DataType::QASYMM8 && problem.requantize);
  static_assert(problem.a.transposed && problem.a.ld == 6 && problem.a.batch_stride == 7);
  static_assert(problem.b.ld == 8 && problem.c.ld == 9 && problem.c.batch_stride == mlgo::kDense);
  static_assert(mlgo::Problem{}.activation == mlgo::Activation::None &&
                mlgo::Activation::Gelu != mlgo::Activation::Silu);

  const mlgo::Operands operands{{nullptr, 1},
                                {nullptr, 2},
                                {nullptr, 3},
                                {nullptr, 4},
                                5,
                                6,
                                7,
                                8,
                                nullptr,
                                nullptr,
                                {9, 10, 11, 12, 13, {nullptr, 14}, {nullptr, 15}}};
  assert(operands.a.offset == 1 && operands.b.offset == 2 && operands.c.offset == 3);
  assert(operands.bias.offset == 4 && operands.bias.memory == nullptr && !operands.workspace);
  assert(operands.alpha == 5 && operands.beta == 6);
  assert(operands.clamp_min == 7 && operands.clamp_max == 8);
  const mlgo::Quantization& given = operands.quantization;
  assert(given.a_zero == 9 && given.b_zero == 10 && given.c_zero == 11 && given.multiplier == 12);
  assert(given.shift == 13 && given.multipliers.offset == 14 && given.shifts.offset == 15);

  constexpr mlgo::Events events{nullptr, 1, nullptr};
  static_assert(!events.wait && events.wait_count == 1 && !events.done);
}

void describes(const mlgo::Device& device) {
  for (const std::string& text :
       {device.name, device.vendor, device.platform, device.driver, device.ip, device.family}) {
    assert(!text.empty());
  }
  assert(device.compute_units > 0 && device.vector_width > 0 && device.max_work_group_size > 0);
  assert(device.local_memory_bytes > 0 && device.global_memory_bytes >= device.max_buffer_bytes);
  assert(device.is_gpu || device.compute_capability == 0);
  assert((device.max_image_width == 0) == (device.max_image_height == 0));
  [[maybe_unused]] const std::uint64_t may_be_zero[] = {device.clock_mhz, device.cache_bytes};
}

}  // namespace

int main() {
  structs();
  mlgo::Options options;
  options.device = "cpu";
  options.mlgo_file = "plain_0_1.mlgo";
  options.cache_dir = "";
  options.wait_for_builds = true;
  options.inline_ptx = false;
  options.log = [](const std::string&) {};
  const mlgo::Runtime owner(options);
  assert(!mlgo::list_devices().empty() && mlgo::find_device("cpu").id == owner.device().id);
  describes(mlgo::find_device());

  mlgo::Runtime runtime(owner.context(), owner.device().id, options);
  runtime.load("plain_0_1.mlgo");
  runtime.load(mlgo::Heuristics::load("plain_0_1.mlgo"), "mine");
  assert(runtime.explain({2, 2, 3}).origin.find("mine") != std::string::npos);
  assert(runtime.precompile() >= 2);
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
  assert(weights.batch() == 1 && weights.bytes() >= 6 * sizeof(float) && !weights.layout().empty());
  const mlgo::Plan plan = runtime.plan(problem, weights);
  mlgo::Operands operands{a, {}, c, {bias, 1}, 2, -1};
  operands.packed_b = &weights;
  cl_event done = nullptr;
  plan.run(runtime.queue(), operands, {nullptr, 0, &done});
  assert(clWaitForEvents(1, &done) == CL_SUCCESS);
  assert(download(runtime, c) == (Floats{14, 0, 20, 0}));
  assert(plan.explanation().choice ==
         runtime.explain({2, 2, 3}, mlgo::DataType::F32, mlgo::RhsUse::Constant).choice);

  const mlgo::Choice choice = plan.explanation().choice;
  const mlgo::Plan forced = runtime.plan(problem, choice);
  assert(forced.workspace_bytes() == 0);
  forced.run(runtime.queue(), {a, b, c}, {&done, 1});
  assert(download(runtime, c) == (Floats{4, 0, 10, 0}));
  runtime.plan(problem, runtime.pack(runtime.queue(), problem, b, {}, choice), choice);

  try {
    runtime.gemm(runtime.queue(), mlgo::Problem{3, 2, 3}, {a, b, c});
    return 1;
  } catch (const mlgo::Error& error) {
    assert(error.code() == mlgo::ErrorCode::InvalidArgument);
  }
  clReleaseEvent(done);
  for (cl_mem buffer : {a, b, bias, c}) clReleaseMemObject(buffer);
}
