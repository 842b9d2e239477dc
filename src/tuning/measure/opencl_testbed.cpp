#include "tuning/measure/opencl_testbed.hpp"

#include <algorithm>

#include "gemm/run/scratch.hpp"
#include "measurements/combine.hpp"
#include "tuning/measure/block_operand.hpp"
#include "types/types.hpp"

namespace mlgo::tuning {
namespace {

// One launch costs less than a copy for each sample.
constexpr const char* kSamplerSource = R"(
kernel void take(global uchar* c, global uchar* samples, ulong first, ulong pitch, ulong bytes,
                 ulong size, uchar poison) {
  for (ulong i = get_global_id(0); i < bytes; i += get_global_size(0)) {
    global uchar* byte = c + (first + i / size * pitch) * size + i % size;
    samples[i] = *byte;
    *byte = poison;
  }
})";

cl::Kernel build_sampler(const cl::Context& context, cl_device_id device) {
  cl_int status = CL_SUCCESS;
  const cl::Program program(context, kSamplerSource, false, &status);
  opencl::check(status, "clCreateProgramWithSource");
  opencl::check(clBuildProgram(program(), 1, &device, "", nullptr, nullptr), "clBuildProgram");
  cl::Kernel kernel(program, "take", &status);
  opencl::check(status, "clCreateKernel");
  return kernel;
}

template <typename... Values>
void set_arguments(cl_kernel kernel, const Values&... values) {
  cl_uint index = 0;
  (opencl::check(clSetKernelArg(kernel, index++, sizeof(Values), &values), "clSetKernelArg"), ...);
}

}  // namespace

std::vector<PackedRhs> OpenClTestbed::pack(const Workload& workload,
                                           const std::optional<Choice>& forced) {
  std::vector<PackedRhs> weights;
  if (workload.has_blocks()) weights = BlockOperand(workload).pack(runtime_, blocks_);
  for (std::size_t i = weights.size(); i < workload.rhs_copies; ++i) {
    weights.push_back(runtime_.pack(runtime_.queue(), workload.problem(),
                                    {buffer(Operand::B), workload.rhs_offset(i)}, {}, forced));
  }
  finish();
  return weights;
}

template <typename Run>
Call OpenClTestbed::rotating(const Workload& workload, const std::vector<PackedRhs>& weights,
                             Run run) const {
  Operands operands{buffer(Operand::A), buffer(Operand::B), buffer(Operand::C)};
  operands.quantization = {element_of(dtype(), Operand::A).middle(),
                           element_of(dtype(), Operand::B).middle()};
  return [run, weights, operands, queue = runtime_.queue(), copies = workload.rhs_copies,
          step = workload.rhs_offset(1)](std::size_t turn) mutable {
    if (weights.empty()) {
      operands.b.offset = turn % copies * step;
    } else {
      operands.packed_b = &weights[turn % copies];
    }
    run(queue, operands);
  };
}

OpenClTestbed::Product OpenClTestbed::plan(const Workload& workload,
                                           const std::vector<PackedRhs>& weights,
                                           const std::optional<Choice>& forced) const {
  const Plan plan = weights.empty() ? runtime_.plan(workload.problem(), forced)
                                    : runtime_.plan(workload.problem(), weights.front(), forced);
  const auto run = [plan](cl_command_queue queue, const Operands& all) { plan.run(queue, all); };
  return {rotating(workload, weights, run), plan.explanation()};
}

OpenClTestbed::Product OpenClTestbed::public_call(const Workload& workload, RhsUse rhs,
                                                  const std::optional<Choice>& forced) {
  const auto weights = pack_if_constant(workload, rhs, forced);
  // Planning also builds the kernels, so that no standby kernel answers the calls.
  Product product = plan(workload, weights, forced);
  if (forced) return product;
  const auto run = [runtime = runtime_, problem = workload.problem()](cl_command_queue queue,
                                                                      const Operands& all) {
    runtime.gemm(queue, problem, all);
  };
  product.call = rotating(workload, weights, run);
  return product;
}

double OpenClTestbed::copy_bandwidth() {
  const Device& device = runtime_.device();
  const auto size = static_cast<std::size_t>(
      std::min<std::uint64_t>({device.is_gpu ? 1U << 30 : 256U << 20, device.max_buffer_bytes,
                               device.global_memory_bytes / 16}));
  const cl::Buffer from = gemm::make_buffer(context_, size);
  const cl::Buffer to = gemm::make_buffer(context_, size);
  fill(from(), 0, size);
  const Call call = [&](std::size_t /*turn*/) { copy(from(), to(), 0, size); };
  time(call, 1);
  std::vector<double> times(5);
  for (double& time_us : times) time_us = time(call, 2);
  return 2e6 * static_cast<double>(size) / measurements::median(times);
}

void OpenClTestbed::finish() { opencl::check(clFinish(runtime_.queue()), "clFinish"); }

void OpenClTestbed::allocate(Operand operand, std::size_t size) {
  cl::Buffer& memory = buffers_[static_cast<std::size_t>(operand)];
  memory = cl::Buffer();  // First, since both may not fit.
  memory = gemm::make_buffer(context_, size);
}

void OpenClTestbed::write(Operand operand, const Bytes& start) {
  opencl::check(clEnqueueWriteBuffer(runtime_.queue(), buffer(operand), CL_TRUE, 0, start.size(),
                                     start.data(), 0, nullptr, nullptr),
                "clEnqueueWriteBuffer");
}

void OpenClTestbed::copy(cl_mem from, cl_mem to, std::size_t at, std::size_t size) const {
  opencl::check(clEnqueueCopyBuffer(runtime_.queue(), from, to, 0, at, size, 0, nullptr, nullptr),
                "clEnqueueCopyBuffer");
}

void OpenClTestbed::fill(cl_mem memory, std::size_t at, std::size_t size) const {
  opencl::check(
      clEnqueueFillBuffer(runtime_.queue(), memory, &kPoison, 1, at, size, 0, nullptr, nullptr),
      "clEnqueueFillBuffer");
}

void OpenClTestbed::repeat_start(Operand operand, std::size_t size, std::size_t at) {
  copy(buffer(operand), buffer(operand), at, size);
}

void OpenClTestbed::take_samples(const Lattice& lattice) {
  const std::size_t bytes = result_bytes(lattice.count);
  if (sampler_() == nullptr) sampler_ = build_sampler(context_, runtime_.device().id);
  if (bytes > samples_size_) {
    samples_ = gemm::make_buffer(context_, bytes);
    samples_size_ = bytes;
  }
  set_arguments(sampler_(), buffer(Operand::C), samples_(), cl_ulong{lattice.first},
                cl_ulong{lattice.pitch}, cl_ulong{bytes}, cl_ulong{result_bytes(1)}, kPoison);
  const std::size_t work_items = 256;
  opencl::check(clEnqueueNDRangeKernel(runtime_.queue(), sampler_(), 1, nullptr, &work_items,
                                       nullptr, 0, nullptr, nullptr),
                "clEnqueueNDRangeKernel");
}

void OpenClTestbed::poison_result(const Lattice& lattice) {
  if (lattice.pitch > 1) return take_samples(lattice);
  fill(buffer(Operand::C), result_bytes(lattice.first), result_bytes(lattice.count));
}

void OpenClTestbed::read_result(const Lattice& lattice, Bytes& elements) {
  const bool is_sparse = lattice.pitch > 1;
  if (is_sparse) take_samples(lattice);
  opencl::check(clEnqueueReadBuffer(runtime_.queue(), is_sparse ? samples_() : buffer(Operand::C),
                                    CL_TRUE, is_sparse ? 0 : result_bytes(lattice.first),
                                    elements.size(), elements.data(), 0, nullptr, nullptr),
                "clEnqueueReadBuffer");
}

}  // namespace mlgo::tuning
