#include "adapters/ggml/programs.hpp"

#include <string_view>

#include "adapters/ggml/errors.hpp"

namespace mlgo::ggml {
namespace {

constexpr std::size_t kMostLogBytes = 2000;

std::string source_of(const std::string& name) {
  static const std::map<std::string, std::string_view> kFiles = {
#include "ggml_kernels.inc"
  };
  std::string text;
  for (const std::string shared :
       {"common", "elements", "functions", "reduce", "scores", "cache", "attention"}) {
    text += kFiles.at("shared/" + shared + ".cl");
  }
  return text.append(kFiles.at(name + ".cl"));
}

template <typename Value>
Value property_of(cl_kernel kernel, const Device& device, cl_kernel_work_group_info what) {
  Value value = 0;
  check(clGetKernelWorkGroupInfo(kernel, device.id, what, sizeof value, &value, nullptr),
        "clGetKernelWorkGroupInfo");
  return value;
}

}  // namespace

GroupTooLarge::GroupTooLarge(const Kernel& kernel)
    : Error(ErrorCode::Unsupported, "the device cannot run '" + kernel.name + "' in groups of " +
                                        std::to_string(kernel.threads)),
      threads(kernel.threads) {}

Handle<cl_kernel> Programs::instantiate(const Kernel& kernel) {
  const std::string options = "-DTHREADS=" + std::to_string(kernel.threads) + kernel.options;
  const std::lock_guard lock(mutex_);
  Handle<cl_program>& program = built_[kernel.name + options];
  if (!program) program = build(kernel.name, options);
  cl_int status = CL_SUCCESS;
  cl_kernel made = clCreateKernel(program.get(), kernel.name.c_str(), &status);
  check(status, "clCreateKernel");
  Handle<cl_kernel> instance(made, clReleaseKernel);
  if (property_of<std::size_t>(made, device_, CL_KERNEL_WORK_GROUP_SIZE) < kernel.threads ||
      property_of<cl_ulong>(made, device_, CL_KERNEL_LOCAL_MEM_SIZE) > device_.local_memory_bytes) {
    throw GroupTooLarge(kernel);
  }
  return instance;
}

Handle<cl_program> Programs::build(const std::string& name, const std::string& options) const {
  const std::string source = source_of(name);
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  cl_program made = clCreateProgramWithSource(context_, 1, &text, nullptr, &status);
  check(status, "clCreateProgramWithSource");
  Handle<cl_program> program(made, clReleaseProgram);

  status = clBuildProgram(made, 1, &device_.id, ("-w " + options).c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    std::size_t size = 0;
    clGetProgramBuildInfo(made, device_.id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    clGetProgramBuildInfo(made, device_.id, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    throw Error(ErrorCode::OpenCL, "the kernel '" + name + "' failed to build with " + options +
                                       ": " + log.substr(0, kMostLogBytes));
  }
  check(status, "clBuildProgram");
  return program;
}

}  // namespace mlgo::ggml
