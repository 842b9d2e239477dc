#include "gemm/run/scratch.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "kernels/abi.hpp"

namespace mlgo::gemm {
namespace {

constexpr std::size_t kMostIdle = 16;

/// After a run that failed, an earlier step of it may still be writing.
bool has_completed(const cl::Event& event) {
  cl_int state = CL_QUEUED;
  opencl::check(event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &state), "clGetEventInfo");
  return state == CL_COMPLETE;
}

}  // namespace

cl::Buffer make_buffer(const cl::Context& context, std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(context, CL_MEM_READ_WRITE, std::max<std::size_t>(bytes, 1), nullptr, &status);
  if (status != CL_SUCCESS) {
    opencl::fail(status, "clCreateBuffer of " + std::to_string(bytes) + " bytes");
  }
  return buffer;
}

cl::Image2D make_image(const cl::Context& context, ElementType element, std::size_t width,
                       std::size_t height) {
  cl_int status = CL_SUCCESS;
  const cl_channel_type type = element == ElementType::F16 ? CL_HALF_FLOAT : CL_FLOAT;
  cl::Image2D image(context, CL_MEM_READ_WRITE, {CL_RGBA, type}, width, height, 0, nullptr,
                    &status);
  opencl::check(status, "clCreateImage");
  return image;
}

void Scratch::reserve(const cl::Context& context, std::size_t least_bytes) {
  if (bytes >= least_bytes) return;
  // The driver keeps the old buffer until the commands that use it have ended.
  buffer = make_buffer(context, least_bytes);
  bytes = least_bytes;
}

void Scratch::reserve_arrivals(const cl::Context& context, bool with_maps) {
  namespace abi = kernels::abi;
  const std::size_t plans = with_maps ? abi::MAPPED_PLANS : 0;
  if (arrivals() != nullptr && map_owners.size() >= plans) return;
  std::vector<char> zeros(abi::MOST_REDUCED_TILES * sizeof(cl_uint) +
                          plans * abi::TENSOR_MAPS * abi::TENSOR_MAP_BYTES);
  cl_int status = CL_SUCCESS;
  arrivals = cl::Buffer(context, CL_MEM_COPY_HOST_PTR, zeros.size(), zeros.data(), &status);
  opencl::check(status, "clCreateBuffer");
  map_owners.assign(plans, 0);
}

void Scratch::reserve_image(const cl::Context& context, ElementType element, std::size_t width,
                            std::size_t height) {
  if (image_type == element && image_width >= width && image_height >= height) return;
  image = make_image(context, element, width, height);
  image_type = element;
  image_width = width;
  image_height = height;
}

ScratchPool::Loan ScratchPool::borrow(cl_command_queue queue) {
  Loan loan;
  {
    const std::lock_guard lock(mutex_);
    const auto free = std::find_if(idle_.begin(), idle_.end(), [&](const Scratch& scratch) {
      return scratch.queue() == queue &&
             (scratch.last_use() == nullptr || has_completed(scratch.last_use));
    });
    if (free != idle_.end()) loan.splice(loan.end(), idle_, free);
  }
  if (loan.empty()) loan.emplace_back().queue = cl::CommandQueue(queue, true);
  return loan;
}

void ScratchPool::give_back(Loan loan) {
  const std::lock_guard lock(mutex_);
  idle_.splice(idle_.begin(), loan);
  // The oldest is freed with `loan`, after the lock has gone.
  if (idle_.size() > kMostIdle) loan.splice(loan.end(), idle_, std::prev(idle_.end()));
}

}  // namespace mlgo::gemm
